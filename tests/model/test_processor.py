import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from transformers import AutoTokenizer

from processing_surgant.frames import FrameSampling, clip_samples
from processing_surgant.procedure import Procedure
from processing_surgant.processing_surgant import SurgAntProcessor
from processing_surgant.questions import questions_for, wording_index, wording_key
from surgant import InputError
from surgant.procedures import builtin


@pytest.fixture
def processor(backbone):
    sampling = FrameSampling(fps=0.5, size=16, crop=(2, 4, 30, 20))
    return SurgAntProcessor(AutoTokenizer.from_pretrained(backbone("gpt2")), sampling, builtin("pitvis"))


def test_saving_keeps_the_preprocessing_and_the_procedure(processor, tmp_path):
    processor.save_pretrained(tmp_path)
    loaded = SurgAntProcessor.from_pretrained(tmp_path)
    assert (loaded.sampling, loaded.procedure) == (processor.sampling, processor.procedure)


def test_frames_may_come_in_any_usual_form(processor, clips):
    expected = processor(clips).pixel_values_videos
    assert expected.shape == (3, 5, 3, 16, 16)
    images = [[Image.fromarray(frame) for frame in clip] for clip in clips]
    for same in (images, list(clips), torch.from_numpy(clips)):
        assert torch.equal(processor(same).pixel_values_videos, expected)
    assert torch.equal(processor(images[1]).pixel_values_videos, expected[1:2])


def test_only_the_crop_is_seen(processor, clips):
    changed = np.zeros_like(clips)
    changed[:, :, 4:24, 2:32] = clips[:, :, 4:24, 2:32]
    assert torch.equal(processor(changed).pixel_values_videos, processor(clips).pixel_values_videos)


def test_labels_cover_the_answer_and_one_end_token(processor):
    inputs = processor(text=["Why?", "What is the next phase?"], answers=["The next phase is closure", "No"])
    labelled = [processor.tokenizer.decode(row[row != -100]) for row in inputs.labels]
    assert labelled == ["The next phase is closure<|endoftext|>", "No<|endoftext|>"]
    assert torch.equal(inputs.labels[inputs.labels != -100], inputs.input_ids[inputs.labels != -100])


def test_an_end_token_typed_in_a_question_stays_text(processor):
    assert processor.tokenizer.eos_token_id not in processor.prompt_ids("What is <|endoftext|> next?")


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": "phase " * 300}, "256 tokens"),
        ({"videos": []}, "at least one"),
        ({"videos": np.zeros((2, 40, 56, 3))}, "uint8"),
        ({"videos": np.zeros((2, 3, 40, 56), np.uint8)}, r"\(H, W, 3\)"),
        ({"videos": np.zeros((2, 8, 8, 3), np.uint8)}, "crop"),
        ({"videos": np.zeros((2, 1, 40, 56, 3), np.uint8), "text": ["a", "b", "c"]}, "2 clips"),
    ],
)
def test_bad_input_is_refused(processor, inputs, message):
    with pytest.raises(InputError, match=message):
        processor(**inputs)


@given(st.sampled_from([0.1, 0.25, 1 / 3, 1, 6, 10, 29.97]), st.integers(0, 400_000))
def test_a_samples_time_leads_back_to_it_and_no_earlier_time_does(fps, sample):
    sampling = FrameSampling(fps=fps)
    assert sampling.sample_at(sample / fps) == sample
    assert sampling.sample_at(sample / fps - 0.001) == sample - 1
    assert len(sampling.sample_times((sample % 999 + 1) / fps)) == sample % 999 + 1


def test_a_clip_at_the_start_repeats_the_first_frame():
    assert clip_samples([1, 9], 4).tolist() == [[0, 0, 0, 1], [6, 7, 8, 9]]


AWKWARD = ["cut and clip", "cut", "clip", "wash, then dry", "no. 3", "{x}"]
OWN = Procedure.from_dict({"tracks": {"phase": {"labels": AWKWARD}, "instrument": {"labels": AWKWARD[2:]}}})


@given(st.data(), st.sampled_from([builtin("cholec80"), builtin("pitvis"), builtin("jigsaws"), OWN]))
def test_every_answer_parses_back_and_fits_only_its_own_template(data, procedure):
    questions = list(questions_for(procedure).values())
    question = data.draw(st.sampled_from(questions))
    if question.kind == "minutes":
        value = data.draw(
            st.integers(0, 99).map(lambda tenths: tenths / 10) | st.integers(10, 720).map(float)
        )
    elif question.kind == "label":
        value = data.draw(st.sampled_from(question.track.names))
    else:
        chosen = data.draw(st.sets(st.sampled_from(question.track.names), max_size=4))
        value = tuple(name for name in question.track.names if name in chosen)
    answer = question.answer(value)
    assert question.parse(answer) == value
    assert [other for other in questions if other.slot(answer)] == [question]


def test_a_procedure_gets_the_questions_that_its_tracks_allow():
    assert set(questions_for(builtin("jigsaws"))) == {
        "gesture",
        "next_gesture",
        "gesture_left",
        "surgery_left",
    }
    cholec80 = builtin("cholec80")
    assert wording_index(cholec80)[wording_key("what's  NEXT")].task == "next_phase"
    assert wording_index(builtin("pitvis"))[wording_key("what's next")].task == "next_step"
