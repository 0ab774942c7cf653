import json

RUN = ("graphinfer", "run", "toy", "-o", "out")


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_chapters_lists_types_ranges_and_defaults(toy):
    assert "int (0 to 3), default 1" in toy.run("graphinfer", "chapters")


def test_values_reach_the_kernel_and_a_failure_destroys_nothing(toy):
    toy.write("my counts.txt", "5")
    given = {"farm": "007", "flag": "false", "shift": "-1e-2", "levels": "[0.1,1e-2]"}
    given |= {"counts_file": "my counts.txt", "radius": "2"}
    toy.run(*RUN, *(word for pair in given.items() for word in ("-p", *pair)))
    assert "[2, -0.01, '007', False, [0.1, 0.01], [], True]" in toy.read("out/toy.ipynb")
    assert "is 10." in toy.read("out/toy.html")
    assert toy.read("out/toy-other.csv") == "farm,total\n007,5\n"

    before = snapshot(toy.root / "out")
    said = toy.run(*RUN, "-p", "mode", "fail", status=1)
    assert "toy failed in cell 7, under 'The analysis'" in said
    assert "ValueError: the planted cause" in said
    assert "Did you mean 'radius'" in toy.run(*RUN, "-p", "raduis", "2", status=2)
    assert snapshot(toy.root / "out") == before


def test_a_report_keeps_ids_as_text_and_leaves_no_stale_table(toy):
    toy.run(*RUN, "--analysis-only", "-p", "flag", "no")
    toy.write("out/toy-mine.csv", "not made by a run")
    toy.run(*RUN, "--analysis-only", "-p", "farm", "=<b>$x$</b> *a*")
    report = toy.read("out/toy.html")
    assert "The total at =&lt;b&gt;$x$&lt;/b&gt; *a* is 7." in report
    assert "<b>" not in report and "Theory" not in report and "sleep" not in report
    assert "'=<b>" in toy.read("out/toy-kept.csv")
    tables = {path.name for path in toy.root.glob("out/*.csv")}
    assert tables == {"toy-kept.csv", "toy-mine.csv"}


def test_a_run_repeats_from_its_record_only_on_the_same_data(toy):
    toy.write("a.txt", "5")
    toy.run(*RUN, "--analysis-only", "-p", "counts_file", "a.txt", "-p", "radius", "3")
    assert str(toy.root) not in toy.read("out/toy.html")
    repeat = ("graphinfer", "repeat", "out/toy-record.json", "-o", "again")
    toy.write("a.txt", "6")
    assert "checksum differs" in toy.run(*repeat, status=2)
    toy.write("b.txt", "5")
    toy.run(*repeat, "-p", "counts_file", "b.txt")
    record = json.loads(toy.read("again/toy-record.json"))
    assert record["headline"] == {"product": 15} and record["analysis_only"]
    assert "not the record" in toy.run("graphinfer", "repeat", "a.txt", "-o", "x", status=2)
    assert "not an input file" in toy.run(*repeat, "-p", "radius", "1", status=2)
    toy.write("out/toy-record.json", json.dumps(record | {"format": 2}))
    assert "Upgrade graphinfer" in toy.run(*repeat, status=2)


def test_a_run_does_not_replace_its_own_input(toy):
    toy.write("toy-kept.csv", "5")
    said = toy.run(
        "graphinfer", "run", "toy", "-o", ".", "-p", "counts_file", "toy-kept.csv", status=2
    )
    assert "replace its own counts_file" in said
    assert toy.read("toy-kept.csv") == "5"


def test_a_saved_table_is_whole_and_marked_as_utf8(toy):
    toy.edit('{"farm": [farm], "total": [total]}', '{"farm": farm, "total": range(40)}')
    toy.run(*RUN, "-p", "farm", "Å")
    expected = "farm,total\n" + "".join(f"Å,{total}\n" for total in range(40))
    assert (toy.root / "out/toy-kept.csv").read_bytes() == expected.encode("utf-8-sig")
    assert "The first 30 of 40 rows" in toy.read("out/toy.html")


def test_text_printed_in_pieces_is_shown_whole_and_in_its_place(toy):
    toy.edit("print(doubled)", "print(1, flush=True); print(2); page.say('Then'); print(3)")
    toy.run(*RUN)
    assert "<pre>1\n2\n</pre><p>Then</p>\n<pre>3\n</pre>" in toy.read("out/toy.html")


def test_an_output_folder_that_is_a_file_is_refused_before_the_run(toy):
    toy.write("out", "")
    assert "is a file" in toy.run(*RUN, "-p", "mode", "slow", status=2)
