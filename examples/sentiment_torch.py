"""A review classifier. `lstm-quiz solve examples/sentiment_torch.py` counts it without running it."""

import torch
from torch import nn

VOCABULARY = 5000


class Sentiment(nn.Module):
    def __init__(self, vocabulary, embedding_size=50, hidden_size=64, bidirectional=True):
        super().__init__()
        directions = 2 if bidirectional else 1
        self.embedding = nn.Embedding(vocabulary, embedding_size)
        self.lstm = nn.LSTM(embedding_size, hidden_size, num_layers=2, bidirectional=bidirectional, batch_first=True)
        self.dropout = nn.Dropout(0.5)
        self.out = nn.Linear(hidden_size * directions, 1)

    def forward(self, words):
        states, _ = self.lstm(self.embedding(words))
        return torch.sigmoid(self.out(self.dropout(states[:, -1])))


model = Sentiment(VOCABULARY, hidden_size=32)
