from tests.support.drafts import above, grade, rewrite, with_file, write_class


def test_a_data_file_is_found_by_name_wherever_the_code_looks_for_it(hw03, tmp_path):
    def reading(expression):
        return [
            with_file("data/two.csv", "2\n"),
            above("error_bar", f"import pathlib\nSIDES = float({expression})"),
            rewrite("poll_size", "poll_size = lambda m, c: sample_size(m, 1 - c) * SIDES / 2"),
        ]

    found = {
        "colab": reading("np.loadtxt('/content/drive/MyDrive/two.csv')"),
        "windows": reading(r"open(r'C:\Users\me\two.csv').read()"),
        "joined": reading("(pathlib.Path('..') / 'Downloads' / 'two.csv').read_text()"),
        "pandas": reading("__import__('pandas').read_csv('~/hw/two.csv', header=None).iloc[0, 0]"),
    }
    write_class(hw03, tmp_path / "class", found | {"absent": reading("np.loadtxt('/content/three.csv')")})
    graded = grade(hw03, tmp_path / "class", tmp_path, "--cell-timeout", 30)

    for student in found:
        assert graded.scores(student) == graded.points, student
    assert graded.scores("absent") == graded.points | {"poll_size": 0}
    assert "three.csv" in graded.page("absent")
