import pytest

from closedloop import InputError
from closedloop.files.tables import read_table


@pytest.mark.parametrize(
    "text",
    [
        "t_s,w_m2\n0,1.5\n2.25,3\n",
        "\ufefft_s,w_m2\r\n0,1.5\r\n2.25,3",
        "t_s;w_m2\n0;1,5\n2,25;3\n",
        "T_S\t W_m2 \n 0\t1.5 \n\n2.25\t3e0\n\t\n",
        'Rig 2, Monday\n\nnote,w_m2,t_s,\n"a, b","1.5",0,\n,3,2.25\n',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(write, text):
    table = read_table(write("é t.csv", text), ["t_s", "w_m2"])
    assert (list(table.times_s("t_s")), list(table.numbers("w_m2"))) == ([0, 2.25], [1.5, 3])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("time,w_m2\n0,1\n", "columns t_s, w_m2"),
        ("t_s,w_m2\n0,1\n\n1,\n", "line 4: w_m2 is empty"),
        ("t_s,w_m2\n0,1 W\n", 'line 2: w_m2 is "1 W"'),
        ("t_s,w_m2\n0,1,5\n", "line 2: there are 3 cells"),
        ("t_s;w_m2\n0;1.234,5\n", 'line 2: w_m2 is "1.234,5"'),
        ("t_s\tw_m2\n0.1\t600\n0.2\t1,200\n", 'line 3: w_m2 is "1,200", which could be'),
        ("t_s\tw_m2\n0\t1,200\n1\t2,400\n", 'line 2: w_m2 is "1,200", which could be'),
        ("t_s;w_m2\n0;600\n1;1.200\n", 'line 3: w_m2 is "1.200", which could be'),
        ("t_s\tw_m2\n0,5\t1.200\n", 'line 2: w_m2 is "1.200", which could be'),
        ("t_s;w_m2\n0.5;1,200\n", 'line 2: w_m2 is "1,200", which could be'),
        ("t_s,w_m2\n1,1\n0,1\n", "line 3: t_s goes back"),
        ("t_s,w_m2\n0,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(write, text, complaint):
    with pytest.raises(InputError, match=complaint):
        table = read_table(write("t.csv", text), ["t_s", "w_m2"])
        table.times_s("t_s"), table.numbers("w_m2")


@pytest.mark.parametrize(
    "text", ["t_s;w_m2\n0;1,200", "t_s;w_m2\n0.5;1.200", "w_m2\n1.200", "t_s\tw_m2\n0,5\t1,200", "w_m2\n1,200\n0,125"]
)
def test_the_rest_of_a_table_can_show_that_a_mark_is_decimal(write, text):
    assert read_table(write("t.csv", text), ["w_m2"]).numbers("w_m2")[0] == 1.2
