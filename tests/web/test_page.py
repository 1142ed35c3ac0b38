import re
from collections import Counter

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from famous import the_880
from plain_expressions import MEASURES

expect.set_options(timeout=30_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel")


def cell(page, row, column):
    return page.get_by_role("textbox", name=f"Row {row}, column {column}", exact=True)


def type_in(page, text):
    for row, line in enumerate(text.split("|"), start=1):
        for column, entry in enumerate(line.split(), start=1):
            cell(page, row, column).fill(entry.strip("_"))


def shown(page):
    return page.get_by_role("tabpanel").locator(".cell").evaluate_all("all => all.map(c => c.value || '_').join(' ')")


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    cell(page, 1, 1).press("ControlOrMeta+v")


def test_sums_show_exactly_as_you_type(page):
    type_in(page, "0.1 0.2 _|2/3|-1")
    expect(page.get_by_role("img", name="Row 1: 0.3 so far")).to_have_text("0.3")
    expect(page.get_by_role("img", name="Column 1: −7/30")).to_have_text("−7/30")
    type_in(page, "8 1 6|3 5 7|4 9 3")
    expect(page.locator("#solve .state")).to_have_text("Row 3 adds up to 16, not 15.")
    expect(page.locator("#solve [data-mark=wrong].sum")).to_have_count(3)
    cell(page, 3, 3).fill("2")
    expect(page.locator("#solve .state")).to_have_text("Every row, column and diagonal adds up to 15.")


def test_diagonals_are_judged_only_where_the_family_has_them(page):
    type_in(page, "3 5 7|8 1 6|4 9 2")
    expect(page.locator("#solve .state")).to_have_text("Main diagonal adds up to 6, not 15.")
    page.get_by_role("combobox", name="Family").select_option("semimagic")
    expect(page.locator("#solve .state")).to_have_text("Every row and column adds up to 15.")


def test_solving_step_by_step_and_at_once(page):
    type_in(page, "9 _ 7|_ 6")
    press(page, "Next step")
    expect(page.locator(".steps li")).to_have_count(1)
    press(page, "Next step")
    expect(page.locator(".steps li").last).to_have_text("r1c2 from row 1: 18 − 9 − 7 = 2")
    assert shown(page) == "9 2 7 _ 6 _ _ _ _"
    cell(page, 3, 2).press_sequentially("10")
    assert shown(page) == "9 2 7 _ 6 _ _ 10 _"
    press(page, "Solve")
    expect(page.locator(".verdict")).to_contain_text("the only answer with distinct whole numbers")
    assert shown(page) == "9 2 7 4 6 8 5 10 3"
    cell(page, 1, 1).fill("8")
    assert shown(page) == "8 _ 7 _ 6 _ _ 10 _"


def test_the_examples(page):
    answers = {
        "Decimals": "0.8 0.1 0.6 0.3 0.5 0.7 0.4 0.9 0.2",
        "Fractions": "2/3 1/12 1/2 1/4 5/12 7/12 1/3 3/4 1/6",
        "Dürer’s square": "16 3 2 13 5 10 11 8 9 6 7 12 4 15 14 1",  # noqa: RUF001
    }
    for example, answer in answers.items():
        press(page, example)
        puzzle = shown(page)
        press(page, "Solve")
        expect(page.locator(".verdict")).to_contain_text("the only answer")
        assert shown(page) == answer
        press(page, "Hide answer")
        assert shown(page) == puzzle


def test_pasting_from_a_spreadsheet(page):
    paste(page, "16\t3\t\t\n\t10\t11\t\n9\t\t7\t\n\t15\t14\t\n")
    expect(cell(page, 4, 3)).to_have_value("14")
    assert shown(page) == "16 3 _ _ _ 10 11 _ 9 _ 7 _ _ 15 14 _"
    expect(page.get_by_role("img", name="Column 2: 28 so far")).to_be_visible()


def test_a_pasted_puzzle_is_read_as_solve_reads_it(page):
    answers = {
        "Magic sum: 18\n_ 1 _\n_ _ _\n4 _ _": "9 1 8 5 6 7 4 11 3",
        "8 0 6/0 0 0/0 0 0": "8 1 6 3 5 7 4 9 2",
        "_ 0 _/_ _ _/6 _ 2": "14 0 10 4 8 12 6 16 2",
        "2x 1 6\n_ _ 7\nx _ 2": "8 1 6 3 5 7 4 9 2",
        "Use the numbers 3 to 11\n4 9 _\n_ _ _\n_ _ _": "4 9 8 11 7 3 6 5 10",
        "0,8 _ 0,6\n_ 0,5 _\n_ _ _": "0,8 0,1 0,6 0,3 0,5 0,7 0,4 0,9 0,2",
        "Each line multiplies to 216\n12 1 _\n_ _ _\n_ _ _": "12 1 18 9 6 4 2 36 3",
    }
    for text, answer in answers.items():
        paste(page, text)
        expect(page.locator(".verdict")).to_be_empty()  # The last puzzle's goes once this one has been read.
        expect(page.locator("#solve .sum.row").first).not_to_be_empty()
        press(page, "Solve")
        expect(page.locator(".verdict")).to_contain_text("the only answer")
        assert shown(page) == answer


def test_a_title_that_leaves_the_sum_in_doubt_is_not_passed_over(page):
    paste(page, "The sum of all 8 lines is 21\n10 _ _\n_ _ _\n6 _ _")
    expect(cell(page, 1, 1)).to_have_value("10")
    press(page, "Solve")
    expect(page.get_by_role("alert")).to_contain_text("The 21 on line 1 may be meant as the sum")
    page.get_by_role("tabpanel").get_by_label("Sum").fill("21")
    press(page, "Solve")
    expect(cell(page, 1, 2)).to_have_value("3")


def test_cells_are_read_as_the_command_reads_them(page):
    type_in(page, "2³ 一 $6")
    expect(page.locator("#solve .state")).to_contain_text("has the unit $")
    cell(page, 1, 3).fill("6")
    expect(page.get_by_role("img", name="Row 1: 15")).to_have_text("15")


def test_opening_a_file(page):
    with page.expect_file_chooser() as chooser:
        press(page, "Open file")
    chooser.value.set_files({"name": "a.csv", "mimeType": "text/csv", "buffer": "8;;6\n;5;\n;;".encode("utf-16")})
    expect(cell(page, 2, 2)).to_have_value("5")
    assert shown(page) == "8 _ 6 _ 5 _ _ _ _"


def test_the_keyboard_alone_will_do(page):
    for key in [*["Tab"] * 4, "1", "8", "Tab", "ArrowRight", "1", "ArrowDown", "ArrowDown", "ArrowLeft", "4", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".verdict")).to_contain_text("the sum is 18")
    assert shown(page) == "9 1 8 5 6 7 4 11 3"
    page.get_by_role("tab", name="Solve").press("ArrowLeft")
    for key in [*["Tab"] * 4, "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".total")).to_have_text("880 magic squares of order 4")


def test_markup_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    cell(page, 1, 1).fill(markup)
    expect(page.locator("#solve .state")).to_contain_text(markup)
    press(page, "Solve")
    expect(page.get_by_role("alert")).to_contain_text(markup)
    panel = open_tab(page, "Worksheet")
    panel.get_by_label("Puzzles").fill("1")
    panel.get_by_label("Title").fill(markup)
    press(page, "Make worksheet")
    expect(page.locator(".ready h2")).to_have_text(markup)
    expect(page.locator("main img")).to_have_count(0)


def test_making_a_square(page):
    panel = open_tab(page, "Make")
    panel.get_by_label("Size").select_option("3")
    panel.get_by_label("Sum").fill("16")
    press(page, "Make")
    expect(page.get_by_role("alert")).to_contain_text("try 15 or 18")
    panel.get_by_label("Sum").fill("18")
    press(page, "Make")
    expect(panel.locator(".state")).to_contain_text("adds up to 18")
    press(page, "Copy for a spreadsheet")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "9\t2\t7\n4\t6\t8\n5\t10\t3"


def test_a_worksheet_downloads(page):
    panel = open_tab(page, "Worksheet")
    panel.get_by_label("Paper").select_option("letter")
    panel.get_by_label("Smallest number").fill("11")
    press(page, "Make worksheet")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PDF").click()
    front, back = PdfReader(download.value.path()).pages
    assert (front.mediabox.width, front.extract_text().count("Sum: 74"), "Answers" in back.extract_text()) == (
        612,
        6,
        True,
    )
    expect(panel.get_by_role("table")).to_have_count(6)


def test_browsing_turns_the_pages_of_a_family(page):
    panel, seen = open_tab(page, "Explore"), []
    panel.get_by_label("Family").select_option("pandiagonal")
    for number in range(1, 5):
        press(page, "Next" if seen else "Browse")
        expect(panel.locator(".pager span")).to_have_text(f"Page {number}")
        seen += map(int, panel.locator("td").all_text_contents())
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_disabled()
    squares = {tuple(seen[start : start + 16]) for start in range(0, len(seen), 16)}
    assert len(squares) == 48 and squares <= {tuple(square.ravel()) for square in the_880()}


def test_a_square_keeps_its_frenicle_number_under_a_condition(page):
    panel = open_tab(page, "Explore")
    panel.get_by_label("Condition").fill("c1 = 2 and c16 > 14")
    press(page, "Browse")
    press(page, "Next")
    kept = [(number, each) for number, each in enumerate(the_880(), 1) if each[0, 0] == 2 and each[3, 3] > 14][12:24]
    expect(panel.locator("caption")).to_have_text([f"Frénicle {number}" for number, _ in kept])
    assert panel.locator("td").all_text_contents() == [str(value) for _, each in kept for value in each.flat]


def test_a_table_is_a_chart_that_can_be_read_aloud(page):
    panel = open_tab(page, "Explore")
    panel.get_by_label("Condition").fill("det = 0")
    panel.get_by_label("Table by").fill("water")
    panel.get_by_label("Table by").press("Enter")
    expect(panel.locator(".total")).to_have_text("640 magic squares of order 4 where det = 0")
    singular = [flat for each in the_880() if MEASURES["det"](flat := each.ravel().tolist()) == 0]
    waters, counts = zip(*sorted(Counter(map(MEASURES["water"], singular)).items()), strict=True)
    chart = panel.get_by_role("table", name="By water")
    expect(chart.get_by_role("rowheader")).to_have_text(list(map(str, waters)))
    expect(chart.get_by_role("cell")).to_have_text([text for n in counts for text in (str(n), re.compile("%$"))])
    widths = chart.locator(".bars div").evaluate_all("all => all.map(bar => bar.getBoundingClientRect().width)")
    assert widths == pytest.approx([max(widths) * count / max(counts) for count in counts], abs=2)


def test_a_joint_table_is_grouped_and_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    panel = open_tab(page, "Explore")
    panel.get_by_label("Size").select_option("3")
    panel.get_by_label("Rotations").uncheck()
    panel.get_by_label("Table by").fill("self_complementary + (c1 > 4)")
    panel.get_by_label("And by").fill("-c1/4")
    press(page, "Count")
    rows = ["1−12", "−1/22", "2−22", "−3/22"]  # Each corner is 2, 4, 6 or 8 in two of the eight.
    expect(panel.locator(".chart tbody tr")).to_have_text([f"{row}25.0%" for row in rows])
    assert panel.locator("[scope=rowgroup]").evaluate_all("all => all.map(head => head.rowSpan)") == [2, 2]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_bad_expression_gets_its_sentence(page):
    panel = open_tab(page, "Explore")
    for field, text, button, sentence in [
        ("And by", "1/(r1c1 - 1)", "Count", "divides by zero"),
        ("Condition", "dett = 0", "Browse", "did you mean 'det'?"),
    ]:
        panel.get_by_label(field).fill(text)
        press(page, button)
        expect(page.get_by_role("alert")).to_contain_text(sentence)


def test_a_long_count_shows_progress_and_stops(page):
    panel = open_tab(page, "Explore")
    panel.get_by_label("Size").select_option("6")
    panel.get_by_label("Family").select_option("magic")
    press(page, "Count")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"^0\.\d*[1-9]"))
    with page.expect_event("requestfailed"):
        press(page, "Stop")
    expect(page.get_by_role("alert")).to_have_text("Stopped.")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(page.get_by_role("button", name="Count")).to_be_focused()


def test_an_estimate_is_shown_in_powers_of_ten(page):
    reply = '{"progress": 0.5}\n{"result": {"estimate": 1.778e19, "error": 9.4e16}}\n'
    page.route("**/api/count", lambda route: route.fulfill(body=reply))
    open_tab(page, "Explore")
    press(page, "Count")
    expect(page.locator(".total")).to_have_text(re.compile("about 1.7780 × 10¹⁹ .* standard error of 0.0094 × 10¹⁹"))


def test_nothing_sticks_out_at_phone_width(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for tab in ("Solve", "Worksheet", "Explore", "Make"):
        sizes = open_tab(page, tab).get_by_label("Size")
        sizes.select_option(index=sizes.locator("option").count() - 1)
        if tab == "Make":
            press(page, "Make")
            expect(page.locator("#make .cell")).to_have_count(32 * 32)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, tab
