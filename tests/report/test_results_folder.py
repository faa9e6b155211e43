import auricle


def test_a_swept_null_is_a_value_and_numbers_stay_numbers(tmp_path):
    rows = "model,average_weights,epochs,value\nNA,null,1,0.5\nNA,0.9,2,0.7\nother,,,\n"
    (tmp_path / "metrics.csv").write_text(rows)
    metrics = auricle.results(tmp_path).metrics
    assert metrics.groupby("average_weights")["value"].mean().to_dict() == {"null": 0.5, 0.9: 0.7}
    assert metrics["epochs"].sum() == 3 and metrics["model"][0] == "NA"
