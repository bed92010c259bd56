"""Prints what the real frameworks count for sources.toml, and rewrites the saved models beside it.

Run it once with Keras 3 and PyTorch (KERAS_BACKEND=torch), and once with TensorFlow 2.15. The tests need neither.
"""

import tomllib
from pathlib import Path

import keras
from keras import layers

HERE = Path(__file__).parent
IS_KERAS_2 = keras.__version__.startswith("2")
KERAS = "import keras\nfrom keras import Input, Model, Sequential, layers\nfrom keras.layers import *\n"


def count(name, case):
    is_torch = name.startswith("torch")
    names = {"__name__": "__main__"}
    exec(("from torch import nn\n" if is_torch else KERAS) + case["source"] + case.get("then", ""), names)
    model = names["model"]
    return sum(each.numel() for each in model.parameters()) if is_torch else model.count_params()


def saved_models():
    both_ways = layers.Bidirectional(layers.GRU(3, return_sequences=True), merge_mode="ave")
    inner = keras.Sequential([layers.RNN(layers.LSTMCell(2), return_sequences=True), layers.Dropout(0.1)])
    last = layers.TimeDistributed(layers.Dense(2, activation="gelu"))
    yield "sequential", keras.Sequential([keras.Input((6,)), layers.Embedding(9, 4), both_ways, inner, last])
    x = keras.Input((50, 1))
    yield "functional", keras.Model(x, layers.Dense(1)(layers.LSTM(10)(x)))
    yield "branches", keras.Model(x, [layers.LSTM(2, name="left")(x), layers.GRU(2, name="right")(x)])
    shared = layers.Dense(1, name="shared")
    yield "shared", keras.Model(x, shared(shared(x)))


if __name__ == "__main__":
    for name, case in tomllib.loads((HERE / "sources.toml").read_text()).items():
        if case.get("keras2", False) == IS_KERAS_2:
            counted = count(name, case)
            print(name, counted, "" if counted == case["parameters"] else "DIFFERS")
    for name, model in saved_models():
        stem = f"keras{keras.__version__[0]}-{name}"
        print(stem, model.count_params())
        (HERE / f"{stem}.json").write_text(model.to_json() + "\n")
        if name == "functional":
            model.save(HERE / f"{stem}.keras")
