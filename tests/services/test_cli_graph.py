import json

HERE = ("--user", "ana", "--data", "store")


def test_the_graph_is_listed_and_walked(cli, tmp_path):
    told = [("I live in Lyon.", "2024-01-10"), ("I moved to Porto.", "2025-02-01")]
    (tmp_path / "chat.json").write_text(json.dumps([{"role": "user", "content": text, "at": at} for text, at in told]))
    cli("import", "chat.json", *HERE)
    assert cli("graph", *HERE).out == "User (person): 2 facts\nLyon (place): 1 fact\nPorto (place): 1 fact\n"
    assert "User -lives_in-> Lyon (2024-01-10 to 2025-02-01, superseded)" in cli("graph", "user", *HERE).out
    then = json.loads(cli("graph", "user", *HERE, "--as-of", "2024-06-01", "--json").out)
    assert [relation["object"] for relation in then["relations"]] == ["Lyon"]
    assert "no such entity" in cli("graph", "Oslo", *HERE, status=1).err
