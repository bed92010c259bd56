"""Expected counts are the real frameworks'; models/frameworks.py prints them."""

import json
import re
import subprocess
import sys
import tomllib
import zipfile
from itertools import product

import pytest
from support import EXAMPLES, ROOT, slow

from lstm_sym import InputError, solve
from lstm_sym.exercises.snippets import keras_source, pytorch_source
from lstm_sym.networks.models import problem_from_config, problem_from_source
from lstm_sym.networks.problem import read_problem, read_problem_file

MODELS = ROOT / "tests" / "models"
SOURCES = tomllib.loads((MODELS / "sources.toml").read_text(encoding="utf-8"))
COURSE = SOURCES["course-without-imports"]["source"]
ONE, TWO, THREE = COURSE.splitlines()
START = "model = Sequential([Input((5, 2)), LSTM(3, return_sequences=True)])\n"
CHAIN = "x = Input((5, 2))\n"


def counted(source):
    return solve(problem_from_source(source)).values["parameters"]


def shapes(table):
    return [layer.output_shape for layer in read_problem(table).network.layers]


def module(*lines, after="", signature="self"):
    """The given lines start at line 4."""
    body = "".join(f"        {line}\n" for line in ("self.rnn = nn.LSTM(2, 3)", *lines))
    return f"class Net(nn.Module):\n    def __init__({signature}):\n{body}{after}"


@pytest.mark.parametrize("name", SOURCES)
def test_sources_give_the_frameworks_count(name):
    assert counted(SOURCES[name]["source"]) == SOURCES[name]["parameters"]


def test_the_examples(cli):
    assert "= 12×40 + 11 = 480 + 11 = 491" in cli("solve", EXAMPLES / "course_model.py").stdout
    assert solve(EXAMPLES / "sentiment_torch.py").values["parameters"] == 296657


@pytest.mark.parametrize(
    "source",
    [
        f"!pip install keras\n%matplotlib inline\n%%time\n{ONE}\n%time {TWO}\n{THREE}\nif gpu:\n    !nvidia-smi",
        f">>> {ONE}\n>>> model.add(LSTM(10,\n...     input_shape=(50, 1)))\n>>> {THREE}\n>>> model\n<Sequential built>",
        f">>> {ONE}\n{TWO}\n>>> {THREE}",
        f"In [1]: {ONE}\n   ...: {TWO}\n\nIn [2]: {THREE}\nOut[2]: 491",
        f"Install it:\n```bash\npip install keras\n```\nThen:\n```python\n{COURSE}```\nThat's all.",
        f"{COURSE}```",
        f"    {ONE}\r\n# a comment\r\n    {TWO}\r\n    {THREE}",
        "\ufeff" + COURSE.replace("'linear'", "‘linear’").replace(" ", "\u00a0"),
        f'"""\n>>> LSTM(3)\n```\n"""\n{COURSE}pattern = "\\d"',
        "LSTM(10, input_shape=(50, 1))\nDense(1, activation='linear')",
        f"frame = pd.read_csv('a.csv')\nscaled = MinMaxScaler().fit_transform(frame)\n{COURSE}plot_model(model)",
        f"class Unused(Layer):\n    def __init__(self):\n        self.inner = Dense(3)\n{COURSE}",
    ],
)
def test_debris_around_the_course_model(source):
    assert counted(source) == 491


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tf-keras-2-spellings", [(None, 7, 6), (None, 2)]),
        ("encoder-decoder", [(None, 6), (None, 3, 6), (None, 3, 5), (None, 3, 2)]),
        ("vector-input", [(None, 3, 6), (None, 2), (None, 1)]),
        ("dense-only", [(None, 12), (None, 12), (None, 1)]),
        ("text-with-pooling", [(None, None, 16)] * 3 + [(None, 4), (None, 1)]),
        ("torch-defaults", [(None, None, 20), (None, None, 20), (None, None, 4)]),
        ("torch-cells-in-a-loop", [(None, None, 51), (None, 51), (None, 1)]),
    ],
)
def test_shapes(name, expected):
    assert shapes(problem_from_source(SOURCES[name]["source"])) == expected


@pytest.mark.parametrize(("cell", "both_ways", "depth"), list(product(("rnn", "lstm", "gru"), (False, True), (1, 2))))
def test_our_own_snippets_read_back(cell, both_ways, depth):
    recurrent = {"type": cell, "units": 4, "bidirectional": both_ways}
    last = {"type": "dense", "units": 2, "activation": "softmax"}
    sized = {"input": {"timesteps": 7, "features": 3}, "framework": "keras"}
    words = {"type": "embedding", "vocab": 20, "units": 3}
    decoder = [{"type": "repeat-vector", "times": 2}, recurrent | {"return_sequences": True}]
    problems = [
        sized | {"layers": [*decoder[1:] * (depth - 1), recurrent, last]},
        sized | {"layers": [recurrent, *decoder, last]},
        sized | {"input": {"timesteps": 7}, "layers": [words, recurrent, last]},
    ]
    for problem, style in product(problems, ("list", "add", "input_shape")):
        assert str(solve(problem_from_source(keras_source(read_problem_file(problem), style)))) == str(solve(problem))
    problem = {"framework": "pytorch", "input": {"features": 3}, "layers": [recurrent | {"num_layers": depth}, last]}
    assert str(solve(problem_from_source(pytorch_source(read_problem_file(problem))))) == str(solve(problem))


@pytest.mark.parametrize(
    ("source", "line", "named"),
    [
        # Layers and arguments
        (START + "model.add(Conv1D(4, 3))", 2, "Conv1D"),
        (START + "model.add(layers.BatchNormalization())", 2, "BatchNormalization"),
        ("model = Sequential([\nLSTM(3, input_shape=(5, 2)),\nAttention(),\n])", 3, "Attention"),
        ("LSTM(3, input_shape=(5, 2))\nBatchNormalization()\nDense(1)", 2, "BatchNormalization"),
        ("from mine import Dense\n" + START + "model.add(Dense(1))", 3, "Dense"),
        ("class Dense(Layer): pass\n" + START + "model.add(Dense(1))", 3, "custom class `Dense`"),
        ("class Net(keras.Model):\n  def __init__(self):\n    self.rnn = LSTM(3)", 1, "custom class `Net`"),
        (START + "model.add(Dense(4, activation=PReLU()))", 2, "PReLU"),
        (START + "model.add(Activation(layers.PReLU()))", 2, "PReLU"),
        (START + "model.add(Dense(4, activation='glu'))", 2, "glu"),
        (START + "model.add(Dense(4, lora_rank=2))", 2, "lora_rank"),
        (START + "model.add(LSTM(4, peepholes=True))", 2, "peepholes"),
        (START + "model.add(LSTM(4, **options))", 2, "**options"),
        (START + "model.add(LSTM(4, use_bias=args.bias))", 2, "args.bias"),
        (START + "model.add(LSTM())", 2, "needs `units`"),
        (START + "model.add(Bidirectional(LSTM(2), merge_mode=None))", 2, "merge_mode"),
        (START + "model.add(Bidirectional(LSTM(2), backward_layer=GRU(2)))", 2, "backward_layer"),
        (START + "model.add(TimeDistributed(LSTM(2)))", 2, "TimeDistributed"),
        (START + "model.add(nn.Linear(3, 1))", 2, "mixes"),
        (START + "model.add(LSTM(2))\nmodel.add(LSTM(2))", 3, "return_sequences=True"),
        (START.replace("5", "None") + "model.add(Flatten())", 2, "Flatten"),
        ("\nnn.LSTM(3, 4, proj_size=4)", 2, "proj_size"),
        # Sizes
        ("\nSequential([LSTM(3)])", 2, "Input(shape=(timesteps, features))"),
        ("\nSequential([LSTM(3, input_shape=(X.shape[1], X.shape[2]))])", 2, "`X.shape[2]`"),
        (START + "model.add(Dense(9**9**9))", 2, "too large"),
        (START + "model.add(Dense(1 // 0))", 2, "no value"),
        (START + "model.add(Dense(5 / 2))", 2, "whole number"),
        (START + "n = 4\nif wide:\n  n = 8\nmodel.add(Dense(n))", 5, "`n`, which is set under the condition on line 3"),
        (START + "a = b = 4\nfor _ in range(2):\n  a = b\n  b = 8\nmodel.add(Dense(a))", 6, "loop on line 3"),
        (START + "n = 4\ntry:\n  n = read()\nexcept OSError:\n  pass\nmodel.add(Dense(n))", 7, "`n`"),
        (START + "n = 4\nfor n in sizes: pass\nmodel.add(Dense(n))", 4, "`n`"),
        (START + "n = 4\nfrom settings import *\nmodel.add(Dense(n))", 4, "`n`"),
        (START + "c = {'n': 4}\nsame = c\nsame.update(read())\nmodel.add(Dense(c['n']))", 5, "units"),
        (START + "n = 4\ndef grow():\n  global n\n  n = 8\nschedule(grow)\nmodel.add(Dense(n))", 7, "`n`"),
        (module("self.out = nn.Linear(3, k)", signature="self, k"), 4, "`k`, which has no default"),
        (module("self.out = nn.Linear(3, k)", signature="self, k=1", after="Net(**config)"), 4, "line 5 may set"),
        (module("self.out = nn.Linear(3, k)", signature="self, k=1", after="Search(Net, k=2)"), 3, "line 5"),
        (module("self.out = nn.Linear(3, k)", signature="self, k=1", after="{'a': Net}[name](2)"), 3, "line 5"),
        # Control flow
        (START + "for _ in range(2):\n  model.add(Dense(2))", 3, "loop on line 2"),
        (START + "more = [Dense(n) for n in (2, 3)]", 2, "loop"),
        (START + "last = Dense(1)\nif args.deep:\n  model.add(last)", 4, "condition on line 3"),
        (module("if args.small: return", "self.out = nn.Linear(3, 1)"), 5, "`return`"),
        (module(after="    def forward(self, x):\n        return nn.Linear(3, 1)(x)"), 5, "`forward`"),
        # Changes to a model
        (START + "model.pop()", 2, "model.pop()"),
        (START + "add_head(model)", 2, "add_head"),
        (START + "model.layers[1].enable_lora(2)", 2, "enable_lora"),
        (module("self.scale = nn.Parameter(torch.ones(3))"), 4, "Parameter"),
        (module("self.norm = nn.LayerNorm(3)"), 4, "LayerNorm"),
        (module("self.crf = CRF(3)"), 4, "CRF"),
        (module("self.words = nn.Embedding.from_pretrained(vectors)"), 4, "from_pretrained"),
        (module("self.other = getattr(nn, kind)(3, 3)"), 4, "getattr"),
        (module("self.out = weight_norm(nn.Linear(3, 1))"), 4, "weight_norm"),
        (module("self.a, self.b = nn.Linear(3, 3), nn.Linear(3, 3)", "self.a.weight = self.b.weight"), 5, "tie"),
        (module("self.again = self.rnn"), 3, "used twice"),
        (module("self.more = [nn.Linear(3, 1)]"), 4, "not part of the model"),
        (module("self.inner = Inner()", after="class Inner(nn.Module): pass"), 4, "custom module `Inner`"),
        (module("self.f = f", signature="self, f", after="    def forward(self, x): return self.f(x)"), 4, "self.f"),
        (module(after="class Wider(Net): pass\nWider()"), 5, "Wider"),
        (module().replace("nn.Module", "Base"), 3, "plain nn.Module"),
        ("base = resnet18()\nbase.fc = nn.Sequential(nn.Linear(3, 1))", 2, "base.fc"),
        # Not one plain chain
        (CHAIN + "layer = Dense(2)\nModel(x, layer(layer(x)))", 2, "used twice"),
        (CHAIN + "y = Dense(2)(x)\nModel(x, x + y)", 3, "x + y"),
        (CHAIN + "y = Concatenate()([LSTM(2)(x), GRU(2)(x)])", 2, "Concatenate"),
        (CHAIN + "a = LSTM(2)(x)\nb = GRU(2)(x)\nModel(x, [a, b])", 4, "plain chain"),
        (CHAIN + "a = LSTM(2)(x)\nb = GRU(2)(x)\nModel(x, a)", 3, "GRU is not part"),
        (CHAIN + "y = LSTM(2)(x, initial_state=state)", 2, "initial_state"),
        (CHAIN + "y = LSTM(2, return_state=True)(x)", 2, "return_state"),
        (START + START.replace("LSTM", "GRU"), 2, "differs from that on line 1"),
        (module("self.out = nn.Linear(3, k)", signature="self, k", after="Net(1)\nNet(2)"), 1, "other sizes"),
        ("rnn = nn.LSTM(2, 3)\nrnn = nn.GRU(2, 3)", 1, "another model"),
        ("LSTM(3, input_shape=(5, 2))\nGRU(3, input_shape=(5, 2))", 2, "another model"),
        ("```python\n>>> x = 1\n>>> y = = 2\n```", 3, "not valid Python"),
    ],
)
def test_what_may_change_the_count_is_named_with_its_line(source, line, named):
    with pytest.raises(InputError, match=rf"^line {line}: .*{re.escape(named)}"):
        problem_from_source(source)


def doubled(first, again):
    return f"{first}\n" + f"{again}\n" * 200


@pytest.mark.parametrize(
    "source",
    [
        "",
        "x = 1\0",
        "x = '\ud800'",
        "(" * 5000,
        "-" * 100_000 + "1",
        "x = 1" + " + 1" * 50_000,
        "x" + ".y" * 2000,
        "x = " + "9" * 5000,
        "#" * 2_000_000,
        "def f(): f(); f()\nf()",
        "class A:\n  @classmethod\n  def f(cls): cls.new = 1\n  def g(self): pass",
        doubled("a = (1,)", "a = (*a, *a)") + "use(a)",
        doubled("a = [1]", "a = [a, a]") + "use(a)",
        doubled("a = 9", "a = a * a") + "nn.Linear(a, 1)",
        slow(doubled("a = nn.Linear(1, 1)", "a = nn.Sequential(a, a)")),
        doubled("a = Dense(1)", "a = Bidirectional(a, backward_layer=a)"),
        "def f0(): pass\n" + "".join(f"def f{n + 1}(): f{n}(); f{n}()\n" for n in range(40)),
        "nn.LSTM(1, 1, 60)\nnn.LSTM(1, 1, 60)",
    ],
    ids=lambda source: ascii(source[:24]),
)
def test_bad_source_is_refused_briefly(source):
    with pytest.raises(InputError) as error:
        problem_from_source(source)
    assert len(str(error.value)) < 300


def test_the_source_is_never_run(cli, tmp_path):
    (tmp_path / "m.py").write_text(f"open('ran', 'w').close()\n{COURSE}")
    assert json.loads(cli("solve", "m.py", "--json").stdout)["values"]["parameters"] == 491
    assert not (tmp_path / "ran").exists()


def test_a_problem_file_does_not_load_the_model_reader():
    code = "import sys, lstm_sym; lstm_sym.solve(sys.argv[1]); sys.exit('lstm_sym.networks.models' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, EXAMPLES / "course-network.toml"]).returncode == 0


@pytest.mark.parametrize("version", ["keras2", "keras3"])
def test_saved_models(version):
    for name, parameters in (("functional.json", 491), ("functional.keras", 491), ("sequential.json", 252)):
        assert solve(MODELS / f"{version}-{name}").values["parameters"] == parameters
    for name, layer in (("branches", "right"), ("shared", "shared")):
        with pytest.raises(InputError, match=f"{name}.json: layer '{layer}': does not read just the layer before"):
            solve(MODELS / f"{version}-{name}.json")


def saved_config():
    return json.loads((MODELS / "keras3-sequential.json").read_text())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda layers: layers[1].update(class_name="Conv1D"), "`Conv1D` is not understood"),
        (lambda layers: layers[1].update(module=None), "custom class `Embedding`"),
        (lambda layers: layers[1]["config"].update(lora_rank=2), "lora_rank"),
        (lambda layers: layers[1]["config"].update(dtype="int8_from_float32"), "quantized"),
        (lambda layers: layers[1]["config"].update(output_dim="4"), "whole number"),
        (lambda layers: layers.append(layers[1]), "used twice"),
    ],
)
def test_a_config_names_the_layer(change, message):
    config = saved_config()
    change(config["config"]["layers"])
    with pytest.raises(InputError, match=rf"^layer 'embedding\w*': .*{re.escape(message)}"):
        problem_from_config(config)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@pytest.mark.parametrize("name", ["keras3-sequential", "keras2-functional"])
def test_any_value_of_the_wrong_kind_gives_no_traceback(name):
    config = json.loads((MODELS / f"{name}.json").read_text())
    refused = set()
    for holder, key in list(places(config)):
        original = holder[key]
        for holder[key] in (None, -1, "x", [], [[]], {}, {"class_name": []}):
            try:
                read_problem(problem_from_config(config))
            except InputError:
                refused.add((key, repr(holder[key])))
        holder[key] = original
    assert refused >= {(key, value) for key in ("units", "layers", "class_name") for value in ("None", "-1", "'x'")}


def archive(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(f"{name}.json", content)
    return path


def test_only_the_config_of_an_archive_is_read(tmp_path):
    path = archive(tmp_path / "m.keras", config=json.dumps(saved_config()), weights=bytes(20_000_000))
    assert solve(path).values["parameters"] == 252


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_bytes(b"\x89HDF\r\n"), "is not a whole .keras archive"),
        (lambda path: path.write_bytes((MODELS / "keras3-functional.keras").read_bytes()[:900]), "not a whole"),
        (lambda path: archive(path, metadata="{}"), "is not a whole .keras archive"),
        (lambda path: archive(path, config=b" " * 20_000_000), "larger than the limit"),
        (lambda path: archive(path, config="[" * 100_000), "not valid JSON"),
        (lambda path: archive(path, config="[]"), "must have a `class_name`"),
    ],
)
def test_a_bad_archive_exits_with_2(cli, tmp_path, write, message):
    write(tmp_path / "m.keras")
    result = cli("solve", "m.keras")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: m.keras: ")
    assert message in result.stderr
