"""Chromium reads the built site on loopback, with every other request blocked."""

import base64
import functools
import io
import os
import re
import shutil
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from sphinx_external_toc.parsing import parse_toc_yaml

from loopcheck import games, location, style
from loopcheck.cli import main
from loopcheck.ledger.claims import read_ledger
from loopcheck.notebooks.html import maths_html, table_html
from loopcheck.notebooks.page import figure_html, write_page
from loopcheck.papers import agri_waste, pesticide, subsidy

PAGES = [name.removesuffix(".md") for name in parse_toc_yaml(Path(__file__).parents[2] / "_toc.yml")]
PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1300, "height": 900}
expect.set_options(timeout=60_000)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def tab():
    """One tab for all tests, since its cache of scripts saves much time. It reaches no other host."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the path")
    closed = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=closed)
        yield chromium.new_page()
        chromium.close()


@pytest.fixture
def page(tab, request):
    """The tab, which fails its test on a console error, a missing file or a request to another host."""
    served = [f"{request.getfixturevalue('address')}/"] if "address" in request.fixturenames else []
    faults = []
    watchers = {
        "request": lambda asked: (
            asked.url.startswith((*served, "file:", "data:")) or faults.append(asked.url)
        ),
        "pageerror": lambda error: faults.append(str(error)),
        "console": lambda message: message.type == "error" and faults.append(message.text),
    }
    tab.goto("about:blank")
    tab.set_viewport_size(DESKTOP)
    tab.emulate_media(color_scheme="light")
    tab.set_default_timeout(60_000)
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield tab
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert faults == []


def assert_sound(page):
    page.evaluate("window.MathJax?.startup.promise")
    page.evaluate("document.querySelectorAll('article details').forEach(each => each.open = true)")
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    assert page.locator("[data-mjx-error], mjx-container [fill='red']").count() == 0
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.src)") == []
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=10_000)


CLIPPED = """() => [...document.querySelectorAll('.lc-panels > div')].flatMap(panel => {
    const box = panel.getBoundingClientRect();
    return [...panel.querySelectorAll('svg text')].filter(label => {
        const at = label.getBoundingClientRect();
        return at.width && (at.left < box.left - 1 || at.right > box.right + 1
            || at.top < box.top - 1 || at.bottom > box.bottom + 1);
    }).map(label => label.textContent); })"""


EQUAL = """() => [
    ['.lc-table thead', 'th'], ['.xaxislayer-above', 'text'], ['.yaxislayer-above', 'text'],
    ['.legend', '.legendtext'],
].flatMap(([group, label]) => [...document.querySelectorAll(group)].flatMap(each =>
    [...each.querySelectorAll(label)].map(one => one.textContent)
        .filter((text, at, all) => text && all.indexOf(text) < at)))"""
CODE_NAMES = """() => [...document.querySelectorAll('.lc-table-block table')].flatMap(table => {
    const copy = table.cloneNode(true), heads = [...copy.querySelectorAll('th')];
    const typed = heads.findIndex(head => head.textContent == 'in code');
    copy.querySelectorAll(`.math, td:nth-child(${typed + 1})`).forEach(each => each.remove());
    return [...copy.querySelectorAll('th, td')].flatMap(cell => cell.textContent.match(/\\w+_\\w+/g) ?? []);
})"""
SCROLLED_AWAY = """() => [...document.querySelectorAll('.lc-table:not(.lc-claim *)')].filter(box => {
    box.scrollLeft = box.scrollWidth;
    const name = box.querySelector('td')?.getBoundingClientRect(), at = box.getBoundingClientRect();
    return box.scrollLeft && (name.left < at.left - 1 || name.width > 0.7 * at.width);
}).map(box => box.querySelector('thead').textContent)"""


PICTURES = """() => [...document.querySelectorAll('article img[src$=".svg"]')].map(picture =>
    [new URL(picture.src).pathname.slice(1), picture.getBoundingClientRect().width])"""


def smallest_print(svg, width):
    """Return the size in pixels of a Matplotlib figure's smallest text, when it is shown at this width."""
    text = svg.read_text("utf-8")
    points = 100 * min(map(float, re.findall(r"scale\(([\d.]+) -[\d.]+\)", text)))
    return points * width / float(re.search(r'viewBox="0 0 (\S+)', text)[1])


def too_small(page, site):
    sizes = {name: smallest_print(site / name, width) for name, width in page.evaluate(PICTURES)}
    return {name: size for name, size in sizes.items() if round(size, 1) < 9}


def equal_labels(svg):
    """List the labels that one axis or legend of a Matplotlib figure has twice."""
    tree = ElementTree.parse(svg, ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True)))
    groups = [each for each in tree.iter() if re.match(r"matplotlib\.axis_|legend_", each.get("id", ""))]
    counts = [Counter(text.text.strip() for text in group.iter(ElementTree.Comment)) for group in groups]
    return [text for each in counts for text, count in each.items() if count > 1]


def test_no_figure_has_equal_labels(site):
    figures = list((site / "outputs").rglob("*.svg"))
    assert len(figures) > 50
    assert {file.name: labels for file in figures if (labels := equal_labels(file))} == {}


CUT_OFF = """figures => Object.entries(figures).flatMap(([name, svg]) => {
    document.body.innerHTML = svg;
    const whole = document.querySelector('svg'), canvas = whole.getBoundingClientRect();
    const corner = (x, y) => new DOMPoint(x, y).matrixTransform(whole.getScreenCTM());
    const frame = part => {
        const rect = whole.querySelector(`${part.getAttribute('clip-path').slice(4, -1)} rect`);
        const [x, y, wide, high] = ['x', 'y', 'width', 'height'].map(key => +rect.getAttribute(key));
        const from = corner(x, y), to = corner(x + wide, y + high);
        return {left: from.x, top: from.y, right: to.x, bottom: to.y};
    };
    return [...whole.querySelectorAll('g[id^="text_"]')].filter(label => {
        const at = label.getBoundingClientRect();
        return at.width && [canvas, ...[...label.querySelectorAll('[clip-path]')].map(frame)].some(box =>
            at.left < box.left - 1 || at.right > box.right + 1
            || at.top < box.top - 1 || at.bottom > box.bottom + 1);
    }).map(label => `${name}: ${label.innerHTML.match(/<!-- (.*?) -->/)[1]}`); })"""


def cut_off(page, svgs):
    """List the labels of Matplotlib figures that pass the picture's edge, or that their axes clip."""
    return page.evaluate(CUT_OFF, {file.name: file.read_text("utf-8") for file in svgs})


def test_no_figure_cuts_off_a_label(page, site):
    for paper in (site / "outputs").iterdir():
        assert cut_off(page, paper.rglob("*.svg")) == []


def test_a_label_that_is_cut_off_is_seen(page, tmp_path):
    ax = Figure((4, 3)).subplots()
    ax.set_yticks([0.5], ["beyond the picture"])
    ax.text(0.95, 0.5, "clipped", clip_on=True)
    ax.text(0.1, 0.5, "whole", clip_on=True)
    ax.figure.savefig(tmp_path / "a.svg")
    assert cut_off(page, [tmp_path / "a.svg"]) == ["a.svg: beyond the picture", "a.svg: clipped"]


def test_a_picture_inside_a_page_has_room_for_its_labels():
    def draw():
        ax = style.axes(size=(2, 1.5))
        ax.set(
            title="A title that is far wider than the figure", ylabel="A label that is longer than its axis"
        )
        return ax.figure, "A caption."

    png = base64.b64decode(re.search(r"base64,([^\"]+)", figure_html(draw))[1])
    grey = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
    assert min(grey[:2].min(), grey[-2:].min(), grey[:, :2].min(), grey[:, -2:].min()) == 255


def test_each_kind_of_fault_is_seen(page, tmp_path):
    figure = Figure((6.4, 4))
    figure.subplots().set_xticks([0, 1], ["Village…", "Village…"])
    figure.savefig(tmp_path / "equal.svg")
    assert equal_labels(tmp_path / "equal.svg") == ["Village…"]
    assert smallest_print(tmp_path / "equal.svg", 320) == pytest.approx(10 * 320 / (6.4 * 72))
    table = '<div class="lc-table-block lc-table"><table><thead><tr><th>a_b<th>a_b</thead></table></div>'
    plot = '<div class="lc-panels"><div><svg><text x="-20" y="20">cut off</text></svg></div></div>'
    page.goto(write_page("A page", table + plot + str(maths_html(r"\unknown")), tmp_path).as_uri())
    assert [page.evaluate(each) for each in (EQUAL, CODE_NAMES, CLIPPED)] == [
        ["a_b"],
        ["a_b"] * 2,
        ["cut off"],
    ]
    with pytest.raises(AssertionError, match="mjx-error"):
        assert_sound(page)


def test_a_phone_reaches_all_of_a_wide_figure_and_the_values_beside_a_long_name(page, tmp_path):
    rows = pd.DataFrame({"name": ["Battery_Company_" * 5], **dict.fromkeys("abcdefgh", 1.5)})
    wide = figure_html(lambda: (style.panels(1, 2, (10, 2))[0], "Two panels."))
    page.set_viewport_size(PHONE)
    page.goto(write_page("A page", table_html(rows) + str(wide), tmp_path).as_uri())
    assert_sound(page)
    assert page.evaluate(SCROLLED_AWAY) == []
    assert page.locator("img").bounding_box()["width"] == 10 * 72 * 9 / 10  # 10 points show as 9 pixels
    expect(page.locator("figure .lc-sideways")).to_be_visible()


def test_the_front_page_shows_each_paper_in_one_screen(page, address, site):
    page.goto(f"{address}/book/index.html")
    expect(page.locator(".lc-question img")).to_have_count(3)
    for paper in page.locator(".lc-question").all():
        expect(paper).to_be_in_viewport(ratio=0.9)
    assert too_small(page, site) == {}


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_phone(page, address, site, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/{name}.html")
    assert_sound(page)
    assert all(panel.bounding_box()["height"] > 300 for panel in page.locator(".lc-panels > div").all())
    for fault in (CLIPPED, EQUAL, CODE_NAMES, SCROLLED_AWAY):
        assert page.evaluate(fault) == []
    assert too_small(page, site) == {}
    prose = page.evaluate(
        """() => { const article = document.querySelector('article').cloneNode(true);
        const literal = 'pre, code, script, .math, .sig, .field-list strong';
        article.querySelectorAll(literal).forEach(each => each.remove());
        return article.textContent; }"""
    )
    assert not [mark for mark in ("$", "\\(", "**", "{value}", "](", "Type:") if mark in prose]


def test_search_finds_a_term(page, address):
    page.goto(f"{address}/search.html?q=supermatrix")
    expect(page.locator("ul.search a[href*='notebooks/pesticide/']").first).to_be_visible()


@pytest.mark.parametrize(
    ("phrase", "explained"), [("basin", "games"), ("consistency ratio", "weights"), ("time limit", "siting")]
)
def test_search_puts_the_explanation_among_the_first_three(page, address, phrase, explained):
    page.goto(f"{address}/search.html?q={phrase}")
    expect(page.locator("ul.search > li").nth(2)).to_be_visible()
    first = page.locator("ul.search > li > a").evaluate_all("links => links.slice(0, 3).map(a => a.href)")
    assert any(f"manual/{explained}.html" in link for link in first), first


@pytest.mark.parametrize(
    ("phrase", "place", "among"),
    [("Table 3", "subsidy/table3.html", 2), ("subsidy-table-3", "subsidy/table3.html", 1)],
)
def test_search_leads_to_an_item_or_a_claim_and_quotes_only_prose(page, address, phrase, place, among):
    page.goto(f"{address}/search.html?q={phrase}")
    expect(page.locator("#search-results h2")).to_have_text("Search Results")
    page.wait_for_load_state("networkidle")
    links = page.locator("ul.search > li > a").evaluate_all("links => links.map(a => a.href)")
    assert any(place in link for link in links[:among]), links
    excerpts = page.locator("ul.search .context").all_text_contents()
    assert excerpts
    assert [text for text in excerpts if re.search(r"\\[(\[a-z]|show\.\w+\(", text)] == []


def test_a_table_says_that_it_scrolls_only_where_it_does(page, address):
    page.goto(f"{address}/notebooks/subsidy/table3.html")
    table, sign = page.locator("#table-3 .lc-table"), page.locator("#table-3 .lc-sideways")
    page.set_viewport_size(PHONE)
    expect(sign).to_be_visible()
    table.evaluate("box => box.style.width = '300rem'")
    expect(sign).to_be_hidden()


def test_a_wide_formula_in_the_prose_says_that_it_scrolls(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/notebooks/subsidy/model.html")
    page.get_by_text("Why there is then no solution").click()
    expect(page.locator("details[open] .lc-sideways:has(+ div.math)")).to_be_visible()


def test_the_copy_button_leaves_out_the_prompt(page, address):
    page.goto(f"{address}/book/manual/sweeps.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for typed, copied in (
        ("$ loopcheck -h\nUsage", "loopcheck -h"),
        (">>> 1 + 1\n2", "1 + 1"),
        ("a: 1", "a: 1"),
    ):
        page.locator(".highlight pre").first.evaluate("(block, text) => block.textContent = text", typed)
        page.locator(".highlight .copybtn").first.click()
        assert page.evaluate("navigator.clipboard.readText()") == copied


def test_the_ledger_shows_each_id_and_each_square_says_its_claim(page, address, checkout):
    page.goto(f"{address}/book/ledger.html")
    entries = [
        each for file in checkout.glob("data/*/claims.yml") for each in read_ledger(file.parent).values()
    ]
    assert sorted(page.locator(".lc-claims li code:last-child").all_text_contents()) == sorted(
        e.id for e in entries
    )
    tips = dict(page.locator(".lc-tile").evaluate_all("tiles => tiles.map(a => [a.hash.slice(1), a.title])"))
    for entry in entries:
        assert entry.id in tips[entry.id]
        assert max(re.findall("[A-Za-z]+", re.sub(r"\$.*?\$", "", entry.says)), key=len) in tips[entry.id]


def test_the_list_of_outputs_leads_to_each_figure_and_its_data(page, address):
    for number in (8, 9, 12):
        page.goto(f"{address}/book/outputs.html")
        row = page.locator(f"tr:has(#agri_waste-figure-{number})")
        expect(row.locator(f"a[href$='/figure-{number}.csv']")).to_have_count(1)
        row.locator("a").first.click()
        expect(page.locator(f"figure:target img[src$='/figure-{number}.svg']")).to_be_visible()


def test_the_phone_menu_opens(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/book/index.html")
    link = page.locator(".bd-sidebar-primary a[href$='ledger.html']")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("The ledger")


def test_it_works_from_disk_in_the_dark(page, site):
    page.emulate_media(color_scheme="dark")
    page.goto((site / "index.html").as_uri())
    page.locator(".lc-tile").first.click()
    expect(page.locator(".lc-claim:target")).to_be_in_viewport()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert_sound(page)
    page.goto((site / "search.html").as_uri() + "?q=supermatrix")
    expect(page.locator("ul.search li").first).to_be_visible()


def slide(page, name, value):
    """Move a slider with the keyboard until it reads `value`."""
    slider = page.locator(f".lc-explorer input[name='{name}']")
    slider.press("Home")
    for _ in range(int(slider.get_attribute("max"))):
        if slider.get_attribute("aria-valuetext") != f"{value:g}":
            slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", f"{value:g}")


def plotted(page):
    """Return the traces that Plotly is showing, panel by panel."""
    assert page.evaluate(CLIPPED) == []
    for panel in page.locator(".lc-panels > div:has(.xtitle)").all():
        tick, title = (panel.locator(part).first.bounding_box() for part in (".xtick text", ".xtitle"))
        assert title["y"] >= tick["y"] + tick["height"] - 1, "the axis title lies on the ticks"
    return page.locator(".lc-panels > div").evaluate_all("panels => panels.map(panel => panel.data)")


def named(traces, name):
    return next(trace for trace in traces if trace.get("name") == name)


def test_the_subsidy_moves_the_portrait_and_the_basin(page, address):
    page.goto(f"{address}/notebooks/agri_waste/subsidy.html")
    for rate in (0, 0.15, 0.3):
        slide(page, "S_y", rate)
        game, (portrait, basin) = agri_waste.Study().policy.at(rate), plotted(page)
        path, stable = named(portrait, "from the assumed start"), named(portrait, "stable")
        assert named(basin, "this subsidy")["y"] == pytest.approx(
            [100 * games.basin_shares(game).of((1, 1))], abs=1e-3
        )
        assert [path["x"][-1], path["y"][-1]] == pytest.approx(np.ravel(games.destinations(game)), abs=1e-3)
        points = {each.point for each in games.find_equilibria(game).stable}
        assert set(zip(stable["x"], stable["y"], strict=True)) == points


def test_after_going_back_a_slider_and_its_picture_agree(page, address):
    page.goto(f"{address}/notebooks/agri_waste/subsidy.html")
    slider, output = page.locator("input[name='S_y']"), page.locator("label:has(input[name='S_y']) output")
    start = slider.input_value(), output.text_content()
    slider.press("End")
    end = slider.input_value(), output.text_content()
    page.goto(f"{address}/book/index.html")
    page.go_back()
    page.wait_for_timeout(500)  # the browser restores a form after loading
    assert start != end
    assert (slider.input_value(), output.text_content()) in (start, end)


def test_the_cap_moves_the_map(page, address):
    page.goto(f"{address}/notebooks/pesticide/network.html")
    study = pesticide.Study()
    for tightness in (0, 50, 100):
        slide(page, "tightness", tightness)
        capped = study.problem.with_parameters(max_nuisance=study.siting.cap(tightness / 100))
        plan, (sites, menu) = location.solve(capped, gap=1e-7), plotted(page)
        assert [text.split()[2][:-1] for text in named(sites, "processing")["text"]] == [
            *plan.open["processing"]
        ]
        star = named(menu, "this plan")
        assert star["x"] + star["y"] == pytest.approx([plan.nuisance, plan.cost], abs=1)


def test_each_subsidy_moves_the_flows_emissions_and_profit(page, address):
    page.goto(f"{address}/notebooks/subsidy/together.html")
    study, rates = subsidy.Study(), {"theta": 4, "beta_m": 0, "beta_d": 4, "alpha": 300}
    bars = "sales_new sales_remanufactured returns emissions manufacturer_profit retailer_profit"
    before = study.solve().outcomes
    for name, value in {"theta": 8, "beta_m": 6, "beta_d": 0, "alpha": 0.5}.items():
        slide(page, name, value)
        rates[name] = value
        after = study.solve(**rates).outcomes
        heights = [height for traces in plotted(page) for height in traces[0]["y"]]
        assert heights == pytest.approx([after[bar] - before[bar] for bar in bars.split()], abs=0.006)


CLAIMS = r"""
models: {m: m.yml}
claims:
  - {id: root, says: 'It is $\sqrt{a}$.', formula: {of: x, printed: (a*4)^(1/2)}}
  - {id: link, says: '$\href{javascript:void(0)}{x}$ ![a](gone.png)', value: {of: x, printed: "7.0"}}
  - id: long
    formula:
      of: x
      printed: '$\frac{a(1 + a + a^2 + a^3 + \text{成本})}{1 + a + a^2 + a^3 + \text{成本}} \tag{2}$'
  - {id: trend, trend: {of: x, rises_with: a, over: {a: {from: 1, to: 2}}}}
"""
MODEL = (
    "model: agents\nparameters: {a: 9, 成本: 1}\nagents:\n  one: {chooses: {x: {}}, maximises: 2*a*x - x^2}\n"
)


def test_the_verdict_page_needs_no_other_file_and_prints_whole(page, tmp_path):
    (tmp_path / "claims.yml").write_text(CLAIMS, encoding="utf-8")
    (tmp_path / "m.yml").write_text(MODEL, encoding="utf-8")
    CliRunner().invoke(main, ["check", str(tmp_path), "--report", str(tmp_path / "report")])
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / "report/index.html").rename(tmp_path / "sent.html").as_uri())
    assert_sound(page)
    assert page.locator("#root mjx-container").count() >= 2
    assert page.locator(".lc-model mjx-container").count() >= 3
    prose = page.locator("main").evaluate(
        """main => { const copy = main.cloneNode(true);
        copy.querySelectorAll('pre, code, .math').forEach(each => each.remove());
        return copy.textContent; }"""
    )
    assert re.findall(r"[$\\^*]", prose) == []
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth + 2).length"
    assert page.locator(".lc-sides .math").evaluate_all(cut) == 0
    page.set_viewport_size(DESKTOP)
    assert_sound(page)
    assert page.locator("#trend img").count() == page.locator("img").count() == 1
    assert page.locator("a[href^='javascript']").count() == 0
    with page.expect_download() as saved:
        page.locator("#trend a[download]").click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    assert page.locator("main > ul li").all_inner_texts() == ["Formulas: root.", "Numbers: link."]
    assert "cause" not in page.locator(".lc-notice").inner_text()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = false)")
    page.pdf()
    assert page.locator("details[open]").count() == page.locator("details").count() > 0


def test_no_formula_becomes_a_link_even_in_a_notebook(page, tmp_path):
    formulas = [r"\href{#a}{x}", r'\mmlToken{mi}[href="#a"]{x}', r"\require{html}\href{#a}{x}"]
    page.goto(write_page("A page", " ".join(map(maths_html, formulas)), tmp_path).as_uri())
    page.evaluate("MathJax.startup.promise")
    assert (page.locator("mjx-container").count(), page.locator("a, mi[href]").count()) == (3, 0)
