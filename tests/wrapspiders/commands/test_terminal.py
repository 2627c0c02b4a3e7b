from wrapspiders.commands.support.terminal import print_table, remark, say

HOSTILE = "\x1b]0;x\x07\x9b2J\u202e[bold]:smile: http://me:secret@shop.example/"


def test_text_stays_text(capsys):
    say(HOSTILE)
    remark(HOSTILE)
    print_table([{HOSTILE: [HOSTILE]}], title=HOSTILE)
    printed = "".join(capsys.readouterr())
    assert printed.replace("\n", "").isprintable()
    assert "[bold]:smile:" in printed and "secret" not in printed


def test_a_wide_table_shows_every_value_whole(capsys):
    row = {f"field{number}": f"value-{number}" for number in range(40)}
    print_table([row])
    assert set(capsys.readouterr().out.split()) >= {*row, *row.values()}
