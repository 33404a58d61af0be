"""Make the built-in voices from Kokoro's packs: python -m models.voices.make FOLDER_OF_PACKS"""

import sys
from pathlib import Path

import numpy as np

from studio.bundled import ASSETS
from studio.voice import Voice, blend

# name: language, description, and the weight of each pack
RECIPES: dict[str, tuple[str, str, dict[str, float]]] = {
    "wren": ("en-us", "Woman, warm and clear", {"af_heart": 7, "af_bella": 2, "af_aoede": 1}),
    "juniper": ("en-us", "Woman, bright and youthful", {"af_jessica": 5, "zf_xiaoyi": 3, "jf_nezumi": 2}),
    "marlow": ("en-us", "Woman, low and steady", {"af_kore": 5, "af_alloy": 4, "af_nova": 1}),
    "willow": ("en-us", "Woman, soft and breathy", {"af_nicole": 7, "af_bella": 2, "jf_tebukuro": 1}),
    "silas": ("en-us", "Man, calm narrator", {"am_michael": 7, "am_fenrir": 2, "am_echo": 1}),
    "jasper": ("en-us", "Man, lively", {"am_fenrir": 5, "am_puck": 4, "am_liam": 1}),
    "boone": ("en-us", "Man, deep", {"am_onyx": 6, "am_adam": 2, "bm_lewis": 2}),
    "milo": ("en-us", "Man, high and light", {"am_eric": 7, "am_santa": 3}),
    "imogen": ("en-gb", "Woman, poised", {"bf_emma": 8, "bf_alice": 1, "af_heart": 1}),
    "tamsin": ("en-gb", "Woman, high and gentle", {"bf_isabella": 6, "bf_lily": 3, "jf_alpha": 1}),
    "rupert": ("en-gb", "Man, crisp", {"bm_george": 7, "bm_fable": 2, "bm_daniel": 1}),
    "gareth": ("en-gb", "Man, low and gravelly", {"bm_lewis": 6, "bm_daniel": 3, "bm_george": 1}),
    "lucia": ("es", "Woman", {"ef_dora": 8, "if_sara": 1, "af_heart": 1}),
    "mateo": ("es", "Man", {"em_alex": 8, "im_nicola": 1, "am_michael": 1}),
    "elodie": ("fr", "Woman", {"ff_siwis": 9, "af_heart": 1}),
    "chiara": ("it", "Woman", {"if_sara": 7, "ef_dora": 2, "af_heart": 1}),
    "enzo": ("it", "Man", {"im_nicola": 8, "em_alex": 2}),
    "iara": ("pt", "Woman", {"pf_dora": 8, "ff_siwis": 1, "af_heart": 1}),
    "caio": ("pt", "Man", {"pm_alex": 8, "pm_santa": 1, "am_michael": 1}),
    "greta": ("de", "Woman", {"ff_siwis": 1, "hf_alpha": 1, "if_sara": 1}),
    "anton": ("de", "Man", {"hm_omega": 1, "bm_george": 1, "em_alex": 1}),
    "meera": ("hi", "Woman", {"hf_alpha": 6, "hf_beta": 4}),
    "arjun": ("hi", "Man", {"hm_omega": 6, "hm_psi": 4}),
    "haruka": ("ja", "Woman", {"jf_alpha": 6, "jf_gongitsune": 1, "af_heart": 3}),
    "ren": ("ja", "Man", {"jm_kumo": 7, "am_michael": 3}),
    "seoyeon": ("ko", "Woman", {"jf_alpha": 1, "hf_alpha": 1}),
    "minjun": ("ko", "Man", {"jm_kumo": 1, "hm_omega": 1}),
    "lanying": ("zh", "Woman", {"zf_xiaoxiao": 5, "zf_xiaoyi": 1, "af_heart": 4}),
    "weiming": ("zh", "Man", {"zm_yunyang": 4, "zm_yunxi": 2, "am_michael": 4}),
}


def main(packs: Path) -> None:
    for name, (language, description, weights) in RECIPES.items():
        mixed = blend([(Voice.load(packs / f"{pack}.bin"), weight) for pack, weight in weights.items()])
        voice = Voice(name, mixed.styles.astype(np.float16), language, description)
        voice.save(ASSETS / "voices" / f"{name}.safetensors", overwrite=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
