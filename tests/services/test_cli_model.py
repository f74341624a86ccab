def test_a_model_that_cannot_be_fetched_is_one_line_that_names_the_cause(cli, tmp_path):
    (tmp_path / "taken").write_text("a file")
    [line] = cli("model", "taken", status=1).err.splitlines()
    assert "cannot prepare" in line and "File exists" in line
    assert "must not be empty" in cli("model", "", status=1).err
