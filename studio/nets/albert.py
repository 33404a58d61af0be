"""The phoneme-level ALBERT that gives the planner its sense of the sentence."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import Dense, attend, places

WIDTH, HEADS, ROUNDS = 768, 12, 12


class Albert(nn.Module):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.symbols = nn.Parameter(torch.empty(symbols, 128))
        self.positions = nn.Parameter(torch.empty(512, 128))
        self.input_norm = nn.LayerNorm(128, eps=1e-12)
        self.input = Dense(128, WIDTH)
        self.query_key_value = Dense(WIDTH, 3 * WIDTH)
        self.attention_output = Dense(WIDTH, WIDTH)
        self.attention_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.expand = Dense(WIDTH, 2048, then="gelu")
        self.contract = Dense(2048, WIDTH)
        self.output_norm = nn.LayerNorm(WIDTH, eps=1e-12)

    def forward(self, tokens: Tensor) -> Tensor:
        x = F.embedding(tokens, self.symbols) + F.embedding(places(tokens), self.positions)
        x = self.input(self.input_norm(x))
        for _ in range(ROUNDS):  # every round uses the same weights
            query, key, value = self.query_key_value(x).chunk(3, dim=-1)
            attended = attend(query, key, value, HEADS)
            x = self.attention_norm(x + self.attention_output(attended))
            x = self.output_norm(x + self.contract(self.expand(x)))
        return x
