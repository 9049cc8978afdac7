import json

import pytest

import tripforge
from tripforge.queries import read_queries

inspect_ai = pytest.importorskip("inspect_ai")


def test_inspect_runs_a_release_with_the_tools_and_the_scorer(tmp_path, monkeypatch):
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    tripforge.build(sandbox="demo", num_records=2, output_dir=tmp_path / "split", workers=1)
    first, second = read_queries(tmp_path / "split/release/data/en/full.jsonl")
    plan = (tmp_path / f"split/en/seed_plans/{first.uid}.json").read_text(encoding="utf-8")
    search = {"city": first.trip.target_city, "key": "price", "op": "ge", "value": 0}

    def answer(messages, *_):
        calls = {2: ("attractions_select", search), 4: ("next_page", {})}
        if len(messages) in calls:
            output = ModelOutput.for_tool_call("mockllm/model", *calls[len(messages)])
        else:
            output = ModelOutput.from_content("mockllm/model", plan)
        output.usage = ModelUsage()  # or the mock model would download a tokenizer to count
        return output

    arguments = {"queries": str(tmp_path / "split/release"), "sandbox": "demo", "lang": "en"}
    model = get_model("mockllm/model", custom_outputs=answer)
    [log] = inspect_ai.eval(
        "tripforge/trips", task_args=arguments, model=model, log_dir=str(tmp_path / "logs"), display="none"
    )
    assert log.status == "success", log.error
    scores = {sample.id: sample.scores["strict_score"].value["strict"] for sample in log.samples}
    assert scores == {first.uid: 1, second.uid: 0}
    for sample in log.samples:
        pages = [json.loads(message.text)["data"]["page"] for message in sample.messages if message.role == "tool"]
        assert pages == [1, 2]
