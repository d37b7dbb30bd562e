import re
import time
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from pomdp_cases import (
    FOLDER,
    PUBLISHED,
    TIGER,
    best_over_histories,
    dense,
    every_public_file,
    needs_public_files,
    random_pomdp,
    sparse_rows,
)

import gymzoo
from gymzoo import FinitePOMDP, InputError
from gymzoo.models.cassandra import reader


def parse(text):
    return reader.parse(text, gymzoo.FinitePOMDP)


def assert_same(model, other):
    assert model.gamma == other.gamma and model.start == pytest.approx(other.start)
    for ours, theirs in zip(dense(model), dense(other)):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@every_public_file
def test_a_public_file_has_its_known_values(name):
    facts, model = PUBLISHED[name], FinitePOMDP.read(FOLDER / name)
    sizes = model.n_states, model.n_actions, model.n_observations, model.gamma
    assert sizes == tuple(facts[key] for key in ("states", "actions", "observations", "discount"))
    close = lambda value: pytest.approx(value, abs=1e-5, rel=1e-6)  # noqa: E731
    for steps, value in enumerate(facts["optimal_horizon_1_2_3"], 1):
        assert gymzoo.solve(model, horizon=steps).start_value == close(value)
    if model.gamma < 1:
        solution, tol = gymzoo.solve(model, method="qmdp"), 1e-7 * max(1, abs(facts["mdp"]))
        assert solution.start_value == close(facts["qmdp"])
        assert solution.lower_bound == close(facts["blind"])
        assert model.start @ solution.vectors.max(axis=0) == close(facts["mdp"])
        uniform = np.full(model.mdp.mask.shape, 1 / model.n_actions)
        values = gymzoo.policy_value(model.mdp, uniform, model.gamma, tol)
        assert model.start @ values == close(facts["random_policy"])


@every_public_file
def test_a_public_file_reads_the_same_from_windows(name, tmp_path):
    lines = (FOLDER / name).read_bytes().splitlines()
    (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    clean, model = FinitePOMDP.read(FOLDER / name), FinitePOMDP.read(tmp_path / name)
    assert model.mdp.fingerprint == clean.mdp.fingerprint
    assert np.array_equal(model.probabilities, clean.probabilities)


@needs_public_files
def test_the_malformed_public_file_is_refused():
    with pytest.raises(InputError, match=r"ejs4-malformed.pomdp, line 3: .*'rewards'"):
        FinitePOMDP.read(FOLDER / "ejs4-malformed.pomdp")


@pytest.mark.parametrize(
    "data",
    [
        TIGER.encode(),
        TIGER.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TIGER.replace("\n", "\r").encode(),
        TIGER.replace("\n", " ").replace(" : ", ":").encode(),
        TIGER.replace("\n", " # caf\xe9 T: *\n").encode("latin-1"),
    ],
)
def test_layout_and_encoding_change_nothing(data, tmp_path):
    (tmp_path / "tiger.pomdp").write_bytes(data)
    model = FinitePOMDP.read(tmp_path / "tiger.pomdp")
    assert_same(model, FinitePOMDP.from_env(gym.make("gymzoo/Tiger-v0")))
    assert model.action_names == ["listen", "open-left", "open-right"]


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1, 1, 1]),
        ("start: uniform", [1, 1, 1]),
        ("start: .5 0 5e-1", [1, 0, 1]),
        ("start: 0 1 0", [0, 1, 0]),
        ("start: c", [0, 0, 1]),
        ("start: 1", [0, 1, 0]),
        ("start: a b", [1, 1, 0]),
        ("start include: 0 c", [1, 0, 1]),
        ("start exclude: a", [0, 1, 1]),
    ],
)
def test_each_form_of_start_and_the_reset_that_returns_to_it(line, start):
    header = "discount: 1 values: cost states: a b c actions: 1 observations: 1"
    model = parse(f"{header} {line} T: 0 identity T: 0 : b reset O: 0 uniform R: 0:a:*:* 3")
    start = np.divide(start, sum(start))
    assert model.start == pytest.approx(start)
    np.testing.assert_allclose(dense(model)[0][0], [[1, 0, 0], start, [0, 0, 1]])
    assert model.mdp.expected_rewards.ravel().tolist() == [-3, 0, 0]


@pytest.mark.parametrize("seed", range(40))
def test_later_statements_overwrite_as_array_assignments_do(seed):
    rng = np.random.default_rng(seed)
    A, S, Z = rng.integers(1, 4, 3)
    tables = {"T": np.zeros((A, S, S)), "O": np.zeros((A, S, Z)), "R": np.zeros((A, S, S, Z))}
    lines = [f"discount: 0.5 values: reward states: {S} actions: {A} observations: {Z}"]

    def state(name, index, data):
        tables[name][tuple(slice(None) if i == "*" else i for i in index)] = data
        words = " ".join(map(repr, np.ravel(data).tolist()))
        lines.append(f"{name}: {' : '.join(map(str, index))} {words}")

    for name in rng.choice([*tables], 25):
        shape = tables[name].shape
        given = rng.integers(len(shape) - 2, len(shape) + 1)
        index = ["*" if rng.random() < 0.4 else rng.integers(size) for size in shape[:given]]
        state(name, index, rng.random(shape[given:]) * (rng.random(shape[given:]) < 0.6) / 4)
    for name in "TO":  # one cell of each row takes up the rest
        for a, s in np.ndindex(A, S):
            last = rng.integers(tables[name].shape[2])
            state(name, [a, s, last], 1 - np.delete(tables[name][a, s], last).sum())

    model = parse("\n".join(lines))
    moves, seen, rewards = dense(model)
    np.testing.assert_allclose(moves, tables["T"], atol=1e-12)
    np.testing.assert_allclose(seen[:-1, :, :-1], tables["O"], atol=1e-12)
    chances = np.einsum("ast,ato->asto", tables["T"], tables["O"])
    np.testing.assert_allclose(rewards[..., :-1], tables["R"] * (chances > 0), atol=1e-12)
    expected = (chances * tables["R"]).sum(axis=(2, 3)).T
    np.testing.assert_allclose(model.mdp.expected_rewards, expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_what_is_written_reads_back(seed, tmp_path):
    model, path = random_pomdp(seed), tmp_path / "model.pomdp"
    if seed % 2:
        rewards = np.random.default_rng(seed).normal(size=len(model.joint_outcomes()[0]))
        names = [f"a {a}" if seed % 3 else f"a-{a}" for a in range(model.n_actions)]
        model = FinitePOMDP(**model.arrays() | {"rewards": rewards, "action_names": names})
    model.write(path)
    assert_same(FinitePOMDP.read(path), model)
    assert (FinitePOMDP.read(path).action_names == model.action_names) == (seed % 6 not in (1, 5))

    ending = random_pomdp(seed, ends=True)
    ending.write(path)
    assert best_over_histories(FinitePOMDP.read(path), 3) == pytest.approx(
        best_over_histories(ending, 3)
    )


def test_a_first_observation_is_not_silently_dropped(tmp_path):
    with pytest.raises(InputError, match="first observation"):
        FinitePOMDP.from_env(gym.make("gymzoo/TMaze-v0")).write(tmp_path / "maze.pomdp")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("discount: 0.95", "", "line 6: the header lacks 'discount:'"),
        ("0.95", "1.5", "line 1: the discount must be from 0 to 1"),
        ("0.95", "0,95", "line 1: .*decimals with a point"),
        ("left right", "left left", "line 3: the state 'left' is named twice"),
        ("left right", "left reset", "line 3: 'reset' is a reserved word"),
        ("left right", "left start", "line 3: 'start' .* cannot be a name"),
        ("left right", "0", "line 3: there must be at least one state"),
        ("actions:", "action:", "line 4: .*did you mean 'actions'"),
        ("T: * uniform", "start: 0.5 0.6\nT: * uniform", "line 6: .*sum to 1.1"),
        ("T: * uniform", "start: 0.5\nT: * uniform", "line 6: .*needs 2 probabilities"),
        ("T: * uniform", "start exclude: 0 1\nT: * uniform", "line 6: .*excludes every state"),
        ("T: * uniform", "", "line 15: .*no T statement for action open-left, state left"),
        ("T: listen", "T: lisen", "line 7: .*did you mean 'listen'"),
        ("T: listen", "T: 3", "line 7: there is no action 3"),
        ("O: * uniform", "OO: * uniform", "line 8: .*found 'OO'"),
        ("O: * uniform", "states: 2", "line 8: .*must come before"),
        ("0.15 0.85", "0.25 0.85", "line 11: .*action listen, state right sum to 1.1"),
        ("0.15 0.85", "-0.15 1.15", "line 11: a probability must be from 0 to 1"),
        ("0.15 0.85", "0.15", "line 12: expected 4 numbers for the O statement of line 9"),
        ("0.15 0.85", "0.15 0.85 0", "line 11: .*too many numbers"),
        ("* 10", "* nan", "line 12: .*found 'nan'"),
        ("* 10", "* 1e999", "line 12: .*too large"),
        ("R: listen : * : * : * -1", "R: listen -1", "line 13: expected ':' and a state"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(old, new, error):
    with pytest.raises(InputError, match=error):
        parse(TIGER.replace(old, new, 1))


@pytest.mark.parametrize(
    ("sizes", "body"),
    [
        ((10**12, 2, 2), ""),
        ((2, 2, "9" * 5000), ""),
        ((10**5, 10**5, 2), ""),
        ((10**5, 1, 1), "T: 0 uniform"),
        ((10**5, 1, 1), "start: uniform T: 0 : * reset"),
        ((10**5, 1, 10**5), "O: * : * : * 0.00001"),
        ((300, 1, 300), "T: 0 uniform O: 0 uniform R: 0 : 0 : 0 : 0 1"),
    ],
)
def test_a_huge_model_is_refused_before_it_is_allocated(sizes, body):
    header = "discount: 0.9 values: reward states: {} actions: {} observations: {} "
    tracemalloc.start()
    started = time.process_time()
    with pytest.raises(InputError, match=r"line 1: .*limit"):
        parse(header.format(*sizes) + body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6 and time.process_time() - started < 1


def test_mangled_text_loads_or_gets_a_line_number():
    rng, loaded = np.random.default_rng(0), 0
    words = re.findall(r"\s+|\S+", TIGER.replace("T:", "start: 0.5 0.5\nT:", 1))
    strays = [*words, "reset", "include", "exclude", "#", "\0", "²", "٣", "1e308", "-0", "9" * 30]
    for _ in range(3000):
        mangled = words[: len(words) if rng.random() < 0.9 else rng.integers(1, len(words))]
        for _ in range(rng.integers(1, 3)):
            at = rng.integers(len(mangled) + 1)
            new = [strays[i] for i in rng.integers(len(strays), size=rng.integers(3))]
            mangled[at : at + rng.integers(3)] = new
        try:
            moves, seen, _ = dense(parse("".join(mangled)))
        except InputError as error:
            assert re.match(r"line \d+: ", str(error))
        else:
            loaded += 1
            assert np.allclose(moves.sum(axis=2), 1) and np.allclose(seen.sum(axis=2), 1)
    assert 50 < loaded < 2500


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"emissions": np.ones((3, 1))}, "emissions must have the shape"),
        ({"emissions": [[0.5, 0.4], [1, 0]]}, "state 0 after action 0 sum to 0.9"),
        ({"emissions": [[1.5, -0.5], [1, 0]]}, "probability -0.5"),
        ({"emissions": [[np.nan, 1], [1, 0]]}, "finite"),
        ({"first": [[1, 0], [0, 0]]}, "state 1 at the start sum to 0"),
        ({"first": np.ones((2, 1))}, "first has 1 observations"),
        ({"gamma": 2}, "gamma"),
        ({"gama": 0.5}, "did you mean 'gamma'"),
        ({"state_names": ["a", "a"]}, "2 different names"),
        ({"R": [[0, -np.inf], [0, 0]]}, "every action"),
    ],
)
def test_bad_arrays_are_refused(changes, cause):
    P = sparse_rows(np.random.default_rng(0), 2, 2, 2)
    with pytest.raises(InputError, match=cause):
        FinitePOMDP.from_arrays(**{"P": P, "emissions": np.eye(2), "R": np.eye(2)} | changes)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("* -1", "* - 1"),
        ("* -1", "* - # a cost\n1"),
        ("* 10", "* + 10"),
        ("* 10", "* : 10"),
        ("* -1", "* : - 1"),
        ("T: * uniform", "T: * : * : * : 0.5"),
        ("T: * uniform", "T: * : * : 0.5 0.5"),
        ("T: * uniform", "T: * : uniform"),
        ("T: * uniform", "T: * reset"),
        ("O: * uniform", "O: * : * : 0 : 0.5 O: * : * : 1 : 0.5"),
    ],
)
def test_other_spellings_of_the_tiger(old, new):
    assert old in TIGER
    assert_same(parse(TIGER.replace(old, new)), parse(TIGER))


def test_reset_and_identity_in_the_observations():
    header = "discount: 1 values: reward states: 2 actions: 3 start: 0.25 0.75 observations: "
    body = " T: * identity O: * identity O: 0 reset O: 1 : 1 reset"
    expected = [[[0.25, 0.75]] * 2, [[1, 0], [0.25, 0.75]], np.eye(2)]
    np.testing.assert_allclose(dense(parse(f"{header} 2 {body}"))[1][:-1, :, :-1], expected)
    with pytest.raises(InputError, match="an observation for each of the 2 states, not 3"):
        parse(f"{header} 3 T: * identity O: 0 reset")
