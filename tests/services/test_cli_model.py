def test_a_model_that_cannot_be_fetched_is_one_line_that_names_the_cause(cli, tmp_path):
    (tmp_path / "taken").write_text("a file")
    [line] = cli("model", "taken", status=1).err.splitlines()
    assert "cannot prepare" in line and "File exists" in line
    assert "must not be empty" in cli("model", "", status=1).err


def test_reread_waits_for_its_job(cli):
    store = ("--user", "ana", "--data", "store")
    cli("write", "Refunds take five days.", *store)
    assert '"status":"done"' in cli("reread", "--json", *store).out.replace(" ", "")
