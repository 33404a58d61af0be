"""The skimmer: ALBERT's view of each token, for a fourteenth of the work."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import ConvNeXtBlock, Dense, places
from studio.nets.planner import SYMBOLS
from studio.nets.transformer import TransformerBlock, positions

WIDTH, HEADS, PAIRS = 256, 4, 5


class Skimmer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.symbols = nn.Parameter(torch.randn(SYMBOLS, WIDTH) / 2)
        self.positions = nn.Parameter(positions(torch.empty(1, 512, WIDTH)) / 4)
        pairs = ((ConvNeXtBlock(WIDTH, 7), TransformerBlock(WIDTH, HEADS)) for _ in range(PAIRS))
        self.blocks = nn.Sequential(*(block for pair in pairs for block in pair))
        self.output = Dense(WIDTH, 512)

    def forward(self, tokens: Tensor) -> Tensor:
        """As `Planner.text`."""
        x = F.embedding(tokens, self.symbols) + F.embedding(places(tokens), self.positions)
        return self.output(F.layer_norm(self.blocks(x), (WIDTH,)))
