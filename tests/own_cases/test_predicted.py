"""A recogniser's output: the right column, at the right rate."""

import pytest

from surgant import InputError
from surgant.data.read import read_with_predictions
from tests.layouts import write_cholec80
from tests.own_cases import files
from tests.own_cases.files import (
    PHASES,
    label_at,
    refusal,
    sampled,
    segments,
    write_csv,
    write_table,
    write_video,
)

LATE = [(0, 23, "access"), (23, 48, "dissection"), (48, 60, "closure")]
GALLBLADDER = [(0, 20, "preparation"), (20, 60, "clipping cutting")]


def both(data, predictions, **options):
    """The true and the predicted segments of the one predicted case."""
    corpus, predicted = read_with_predictions(data, [predictions], **options)
    [(name, case)] = predicted[predictions].cases.items()
    return tuple([segment[:3] for segment in each.tracks["phase"]] for each in (corpus.cases[name], case))


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "data", [("op1", *phase) for phase in PHASES])


def write_log(folder, header):
    rows = [(float(t), label_at(t, LATE), label_at(t)) for t in range(60)]
    return write_table(folder / "op1.csv", [("time_sec", *header), *rows])


@pytest.mark.parametrize(
    "header",
    [
        ("prediction", "label"),
        ("pred", "gt"),
        ("y_pred", "y_true"),
        ("PredictedPhase", "Phase"),
        ("phase", "true_phase"),
        ("label", "ground_truth"),
        ("model label", "annotation"),
        ("pred_class", "target"),
    ],
)
def test_the_prediction_is_scored_and_the_truth_is_the_truth(data, tmp_path, header):
    log = write_log(tmp_path, header)
    assert both(data, log) == (PHASES, LATE)
    if header[1] != "target":
        assert segments(log) == {"op1": PHASES}


@pytest.mark.parametrize("header", [("tecno", "label"), ("phase", "label"), ("output", "phase")])
def test_a_second_column_of_the_same_labels_is_refused_under_any_name(data, tmp_path, header):
    log = write_log(tmp_path, header)
    with pytest.raises(InputError, match=f"'{header[1]}' and '{header[0]}' hold the same labels, and differ"):
        both(data, log)
    assert "hold the same labels" in refusal(log)


def test_the_next_phase_is_no_rival_and_the_truth_alone_no_prediction(data, tmp_path):
    assert both(data, write_log(tmp_path, ("phase", "next_phase")))[1] == LATE
    with pytest.raises(InputError, match="none for the predictions"):
        both(data, write_log(tmp_path, ("score", "gt")))


@pytest.mark.parametrize("header", [("Frame", "Prediction", "Phase"), ()])
def test_cholec80s_names_do_not_decide_the_column(tmp_path, header):
    data = write_cholec80(tmp_path / "data", [41], script=[(0, 23), (2, 37)], video=False)
    rows = [(25 * t, 2 * (t >= 20), 2 * (t >= 23)) for t in range(60)]
    path = write_table(tmp_path / "video41-phase.txt", [header, *rows], "\t")
    if header:
        assert both(data, path)[1] == GALLBLADDER
    else:
        with pytest.raises(InputError, match="'column 2' and 'column 3' hold the same labels"):
            both(data, path)


@pytest.mark.parametrize("stride", [1, 25])
@pytest.mark.parametrize("video", [False, True])
@pytest.mark.parametrize("name", ["video41-phase.txt", "41_pred.csv"])
def test_the_flag_is_for_the_predictions_and_cholec80_keeps_its_rate(tmp_path, stride, video, name):
    data = write_cholec80(tmp_path / "data", [41], script=[(0, 20), (2, 40)], video=video, stride=stride)
    path = write_table(tmp_path / "p" / name, [("Frame", "Phase"), *sampled(5, GALLBLADDER)], "\t")
    assert both(data, path.parent, label_fps=5) == (GALLBLADDER, GALLBLADDER)
    with pytest.raises(InputError, match=r"--label-fps:? 5 would"):
        both(data, path.parent)
    write_table(path, [("Frame", "Phase"), *sampled(25, GALLBLADDER)], "\t")
    assert both(data, path.parent) == (GALLBLADDER, GALLBLADDER)


def test_the_flag_may_be_for_the_truth_alone_or_for_both(tmp_path):
    truth = files.write_label_studio(tmp_path, [("video41", *phase) for phase in GALLBLADDER])
    path = write_table(tmp_path / "p" / "video41-phase.txt", [("Frame", "Phase"), *sampled(25, GALLBLADDER)])
    assert both(truth, path, label_fps=25) == (GALLBLADDER, GALLBLADDER)
    write_table(path, [("Frame", "Phase"), *sampled(1, GALLBLADDER)])
    assert both(path, path, label_fps=1) == (GALLBLADDER, GALLBLADDER)


def test_an_export_on_the_video_keeps_the_videos_rate_beside_predictions_at_another(tmp_path):
    truth = files.write_cvat_images(tmp_path, [("op1", 0, 2, "open"), ("op1", 2, 4, "close")])
    write_video(tmp_path / "op1.mp4", 4, rate=files.RATE)
    phases = [(0, 2, "open"), (2, 4, "close")]
    path = write_table(tmp_path / "p" / "op1.csv", [("frame", "phase"), *sampled(5, phases)])
    assert both(truth, path, label_fps=5) == (phases, phases)


@pytest.mark.parametrize(
    ("header", "rate", "label_fps", "advice"),
    [
        ("frame", 5, 25, "20% of the case (1:00). --label-fps 5 would fit"),
        ("frame", 25, 5, "500% of the case (1:00). --label-fps 25 would fit"),
        ("time", 0.5, None, "50% of the case (1:00). If they count frames"),
    ],
)
def test_predictions_that_do_not_cover_their_case_are_refused(
    data, tmp_path, header, rate, label_fps, advice
):
    path = write_table(tmp_path / "op1.csv", [(header, "phase"), *sampled(rate)])
    with pytest.raises(InputError) as error:
        both(data, path, label_fps=label_fps)
    assert advice in str(error.value)


def test_a_recogniser_may_say_that_it_cannot_tell_for_most_of_a_case(data, tmp_path):
    path = write_csv(tmp_path / "p", [("op1", 0, 10, "access"), ("op1", 10, 60, "")])
    assert both(data, path)[1] == [(0, 10, "access")]


@pytest.mark.parametrize("heading", ["output", "argmax", "pred_top1", "ypred"])
def test_the_truth_is_not_scored_beside_predicted_ids(data, tmp_path, heading):
    ids = {label: number for number, (*_, label) in enumerate(PHASES)}
    rows = [(time, label_at(time), ids[label_at(time, LATE)]) for time in range(60)]
    with pytest.raises(InputError, match=f"'label' and '{heading}'"):
        both(data, write_table(tmp_path / "op1.csv", [("time", "label", heading), *rows]))


def test_a_predictions_own_id_and_score_are_no_rivals(data, tmp_path):
    rows = [(time, label, len(label), 0.5 + time % 2 / 4) for time, label in sampled(1, LATE)]
    log = write_table(tmp_path / "op1.csv", [("time", "label", "argmax", "pred_prob"), *rows])
    assert both(data, log) == (PHASES, LATE)


@pytest.mark.parametrize("names", [("{}_gt.csv", "{}_pred.csv"), ("truth/{}.csv", "predictions/{}.csv")])
def test_labels_and_predictions_in_one_folder_are_told_by_name(tmp_path, names):
    for name, phases in zip(names, (PHASES, LATE), strict=True):
        write_table(tmp_path / name.format("op1"), [("start", "end", "label"), *phases])
    assert both(tmp_path, tmp_path) == (PHASES, LATE)
    write_table(tmp_path / names[1].format("op2"), [("start", "end", "label"), *LATE])
    assert segments(tmp_path) == {"op1": PHASES}
    assert "named as predictions" in files.notes(tmp_path)


def test_a_reports_timeline_that_was_saved_again_is_still_a_prediction(tmp_path):
    rows = [(row, "op1", *phase, "phase", 0.9) for row, phase in enumerate(LATE)]
    write_table(
        tmp_path / "timeline.csv", [("", "Case", "Start", "End", "Label", "Track", "Confidence"), *rows]
    )
    assert "a model's prediction" in refusal(tmp_path)


def write_phase_file(folder, rate, stride=1):
    return write_table(
        folder / "video01-phase.txt", [("Frame", "Phase"), *sampled(rate, GALLBLADDER)[::stride]], "\t"
    )


@pytest.mark.parametrize("rate", [20, 30, 50])
def test_a_rate_near_that_of_the_labels_is_named_too(tmp_path, rate):
    truth, log = write_phase_file(tmp_path / "data", 25), write_phase_file(tmp_path / "ours", rate)
    with pytest.raises(InputError, match=f"--label-fps {rate} would fit"):
        both(truth, log)
    assert both(truth, log, label_fps=rate) == (GALLBLADDER, GALLBLADDER)


@pytest.mark.parametrize("rate", [1, 5])
def test_the_rate_of_a_recognisers_rows_does_not_stretch_the_truth(tmp_path, rate):
    truth, log = write_phase_file(tmp_path / "data", 25), write_phase_file(tmp_path / "ours", 25, 25 // rate)
    assert both(truth, log, label_fps=rate) == (GALLBLADDER, GALLBLADDER)


def test_a_models_times_are_scored_beside_the_true_ones(data, tmp_path):
    rows = [(*late[:2], *true) for late, true in zip(LATE, PHASES, strict=True)]
    log = write_table(tmp_path / "op1.csv", [("model start", "model end", "start", "end", "label"), *rows])
    assert both(data, log) == (PHASES, LATE)
