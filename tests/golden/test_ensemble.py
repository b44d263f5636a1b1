"""Whole trainings: the forms in which they come, and the comparison with our stored ensemble."""

import json

import numpy as np
import pytest

from refcft import case, check, reconstruct
from refcft.golden import ensemble
from validation.mutation import training

SAMPLES = training.samples()
RIGHT = SAMPLES["right"]
Z, CURVES, LOSSES = RIGHT.z, RIGHT.curves, RIGHT.losses
COMPARE = "--case gff-boson --ensemble --paper-settings --json"


def failures(runs, **options):
    verdict = check((runs.z, runs.curves), "gff-boson", ensemble=True, **options)
    return [each.name for each in verdict.checks if not each]


def test_the_mean_is_held_to_the_papers_few_percent():
    assert failures(RIGHT) == [] and failures(RIGHT, rtol=0.01) == ["mean curve, (2.8)"]
    assert not check((Z, 1.1 * CURVES), "gff-boson", ensemble=True)
    assert check((Z, CURVES.T), "gff-boson", ensemble=True)
    assert check([(Z, curve) for curve in CURVES[:2]], "gff-boson", ensemble=True)


def test_a_run_that_diverged_counts_unless_its_loss_rejects_it():
    curves, losses = CURVES.copy(), LOSSES.copy()
    curves[3, 4] = np.nan
    assert "diverged" in check((Z, curves), "gff-boson", ensemble=True).checks[0].cause
    losses[3] = np.nan
    verdict = check((Z, curves), "gff-boson", ensemble=True, losses=losses, paper_settings=True)
    assert verdict and "19 of 20" in verdict.checks[0].detail
    assert not check((Z, CURVES), "gff-boson", ensemble=True, losses=1e3 * LOSSES)


def test_a_wrong_setting_is_caught():
    assert failures(RIGHT, paper_settings=True, losses=LOSSES) == []
    for name in ("anchor weight 1", "tanh"):
        assert failures(SAMPLES[name]) == []  # the mean alone shows nothing
        assert "curves against ours" in failures(SAMPLES[name], paper_settings=True)
    assert failures(RIGHT, paper_settings=True, losses=2 * LOSSES) == ["losses against ours"]
    one_seed = (Z, np.repeat(CURVES.mean(axis=0, keepdims=True), 20, axis=0))
    verdict = check(one_seed, "gff-boson", ensemble=True, paper_settings=True)
    assert not verdict.checks[2] and verdict.checks[2].name == "spread against ours"


def test_the_false_alarm_rate_of_one_test_on_heavy_tails(monkeypatch):
    monkeypatch.setattr(ensemble, "SHUFFLES", 99)
    monkeypatch.setattr(ensemble, "FALSE_ALARMS", 0.3)  # so that few trials can measure it
    random, alarms = np.random.RandomState(0), 0
    for trial in range(400):
        monkeypatch.setattr(ensemble, "stream", lambda _, seed=trial: np.random.RandomState(seed))
        values = random.standard_cauchy((30, 1)) + random.standard_cauchy((30, 4))
        alarms += not ensemble._rank_test("", ensemble.Sample(values, 8, list("abcd"), np.ones(4)))
    assert abs(alarms - 40) < 3 * 6  # a third of 0.3, to three standard deviations


def test_curves_between_the_stored_points_are_interpolated():
    fine, boson = np.linspace(0.01, 0.9, 200), case("gff-boson")

    def on_fine_grid(runs):
        fits = np.polynomial.chebyshev.chebfit(2 * Z - 1, (runs.curves - boson.G(Z)).T, len(Z) - 1)
        return fine, boson.G(fine) + np.polynomial.chebyshev.chebval(2 * fine - 1, fits)

    options = dict(ensemble=True, paper_settings=True, rtol=1)
    direct = check((Z, CURVES), boson, **options).checks[1:]
    interpolated = check(on_fine_grid(RIGHT), boson, **options).checks[1:]
    for first, second in zip(direct, interpolated, strict=True):
        assert abs(first.error - second.error) < 0.01  # one rank: the middle two are tied
    assert not check(on_fine_grid(SAMPLES["anchor weight 1"]), boson, **options)


def test_a_comparison_that_could_not_fail_is_refused():
    for subject, known, reason in [
        ((Z, CURVES[:1]), "gff-boson", "too few runs"),
        ((Z, CURVES.round(1)), "gff-boson", "too coarse"),
        ((Z, CURVES), case("gff-boson", delta=1), "no such ensemble"),
        ((Z, CURVES), case("gff-boson").anchored_at("0.2"), "no such ensemble"),
    ]:
        with pytest.raises(ValueError, match=reason):
            check(subject, known, ensemble=True, paper_settings=True)


def test_every_layout_gives_the_same_verdict(cli, tmp_path):
    def saved(name, rows, header=""):
        np.savetxt(tmp_path / name, rows, "%.17g", ",", header=header, comments="")
        return tmp_path / name

    wide, names = np.column_stack([Z, CURVES.T]), [f"run_{i}" for i in range(20)]
    long = np.array(
        [[i, z, G, LOSSES[i]] for i in range(20) for z, G in zip(Z, CURVES[i], strict=True)]
    )
    losses = ["--losses", saved("losses", LOSSES)]
    np.save(tmp_path / "wide.npy", wide)
    layouts = [
        [saved("wide", wide, ",".join(["z", *names])), *losses],
        [saved("no_header", wide[::-1]), *losses],
        [tmp_path / "wide.npy", *losses],
        [saved("in_rows", wide.T), *losses],
        [saved("long", long, "run,z,G,loss")],
        [saved("by_z", long[np.argsort(long[:, 1], kind="stable")], "seed,z,G,loss")],
        [saved("joined", long[:, 1:3]), *losses],
        [
            *(saved(name, np.transpose([Z, G])) for name, G in zip(names, CURVES, strict=True)),
            *losses,
        ],
        [saved("half", wide[:, :11]), saved("rest", np.column_stack([Z, CURVES[10:].T])), *losses],
    ]
    first, *others = (cli("check", *words, *COMPARE.split()).data for words in layouts)
    assert first["passed"] and len(first["checks"]) == 5 and all(each == first for each in others)

    header = ",".join(["z", *names, "mean", "std"])
    path = saved("summed", np.column_stack([wide, CURVES.mean(axis=0), CURVES.std(axis=0)]), header)
    result = cli("check", path, *losses, *COMPARE.split()).data
    assert result["checks"] == first["checks"] and "'std'" in result["left_out"][1]
    path.write_text("z,first,second\n0.2,1.93,\n0.4,2.47,\n0.5,2.74,\n")
    assert "'second'" in check(path, "gff-boson", ensemble=True).left_out[0]


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        (["0.2,1.9\n0.4,2.4\n0.5,2.7\n", "0.2,1.9\n0.4,2.4\n0.6,3.0\n"], "other points"),
        (["0.2,1.9,0\n0.4,2.4,0\n0.2,1.9,1\n0.4,2.4,1\n"], "which column is G"),
        (["run,z,G\n0,0.2,1.9\n0,0.2,1.8\n0,0.4,2.4\n"], "second G"),
        (["run,z,G,loss\n0,0.2,1.9,1e-6\n0,0.4,2.4,2e-6\n"], "several losses"),
        (["z,G,loss\n0.2,1.9,1e-6\n", "z,G\n0.2,1.9\n"], "only some"),
        (["0.2\n0.4\n0.6\n"], "needs a column"),
    ],
)
def test_tables_that_are_refused(texts, reason, refused, tmp_path):
    paths = [tmp_path / str(i) for i in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    assert reason in refused("check --case gff-boson --ensemble", *paths)


def test_our_own_results(cli, refused, tmp_path, monkeypatch):
    monkeypatch.setattr("refcft.plots.save", lambda *arguments: None)
    fermion = case("gff-fermion")
    assert check(reconstruct(fermion, method="spectral"))
    result = reconstruct(fermion, num_runs=2, max_epochs=20, jobs=1, output_dir=tmp_path / "short")
    assert [each.name for each in check(result).checks if not each] == ["least loss"]
    assert cli("check --ensemble --case gff-fermion", tmp_path / "short").status == 1
    assert "no result folder" in refused("check", tmp_path)
    assert "--delta" in refused("check --delta 1", tmp_path / "short")
    with pytest.raises(ValueError, match="--case"):
        check(reconstruct(fermion.problem, method="spectral"))


def write_authors_folder(folder, config, key, z, reference, runs):
    """As their scripts do: the models, and then the metadata. `runs` holds (curve, loss)."""
    listed = [{"run_id": i, "best_loss": loss} for i, (_, loss) in enumerate(runs)]
    for entry, (curve, _) in zip(listed, runs, strict=True):
        model = entry | {"predictions": list(curve)}
        (folder / f"model_{entry['run_id']:03d}.json").write_text(json.dumps(model))
    metadata = {"config": config, "runs": listed, "z_values": list(z), key: list(reference)}
    (folder / "metadata.json").write_text(json.dumps(metadata))


@pytest.mark.parametrize(
    ("config", "key", "known"),
    [
        ({"delta": "0.5", "delta_float": 0.5}, "exact_values", case("gff-boson", delta="1/2")),
        ({"m": "7/2", "delta": 1 / 6}, "exact_values", case("minimal", m="7/2")),
        ({"delta_phi": 1}, "exact_values", case("ads2-contact")),
        ({"delta": "0.51815"}, "bootstrap_values", case("ising3d-ssss")),
    ],
)
def test_a_folder_of_the_authors_scripts(config, key, known, tmp_path):
    z = np.linspace(0.01, 0.6, 4)
    G, runs = known.G(z), []
    write_authors_folder(tmp_path, config, key, z, G, runs)
    assert not check(tmp_path)
    for factor, loss, passed in (
        (np.nan, np.nan, False),
        (1.01, 5e-5, True),
        (2, 1, True),
        (2, 1e-6, False),
    ):
        runs.append((G * factor, loss))
        write_authors_folder(tmp_path, config, key, z, G, runs)
        assert check(tmp_path).passed == passed
    write_authors_folder(tmp_path, config, key, z, G * (1 + 1e-3), runs[:3])
    assert [each.name for each in check(tmp_path).checks if not each] == [f"reference: {known}"]


def test_an_authors_folder_that_was_used_twice(tmp_path):
    start = tmp_path, {"delta": "1/4"}, "exact_values", Z, case("gff-boson").G(Z)
    write_authors_folder(*start, [(2 * curve, 1e-6) for curve in np.tile(CURVES, (2, 1))])
    write_authors_folder(*start, list(zip(CURVES, LOSSES, strict=True)))
    verdict = check(tmp_path, paper_settings=True)
    assert verdict and len(verdict.checks) == 6 and "model_020.json" in verdict.left_out[0]

    first = tmp_path / "model_000.json"
    for model, reason in [
        ({"best_loss": 7e-6, "predictions": list(CURVES[0])}, "overwritten"),
        ({"best_loss": LOSSES[0], "predictions": [1.0]}, "9 numbers"),
        ({}, "not a whole result"),
    ]:
        first.write_text(json.dumps(model))
        with pytest.raises(ValueError, match=reason):
            check(tmp_path)
    first.unlink()
    with pytest.raises(ValueError, match="missing"):
        check(tmp_path)
