"""The course's share-price model. `lstm-quiz solve examples/course_model.py` counts 491 parameters."""

from keras.layers import LSTM, Dense
from keras.models import Sequential

model = Sequential()
model.add(LSTM(10, input_shape=(50, 1)))
model.add(Dense(1, activation="linear"))
model.compile(optimizer="adam", loss="mean_squared_error")
