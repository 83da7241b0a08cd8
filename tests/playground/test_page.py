"""The page in Chromium and in Firefox, used as a student would, against the Python ops."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy.sparse import csr_array

import ngat_np as ng
from ngat_np.optim import Adam
from ngat_np.playground.__main__ import main
from ngat_np.playground.source import LINES

WEIGHTS, STEPS = ("w0", "w1", "theta", "wc"), 16
ops = ng.get_backend("numpy")

# Press Next through all steps, and collect each table's numbers, and those marked as wrong.
READ = """() => {
  const [numbers, wrong] = [{}, new Set()];
  document.getElementById("to-graph").click();
  for (let step = 0; step < 16; step++) {
    for (const button of document.querySelectorAll(".number")) {
      numbers[button.id] = Number(button.value);
      if (button.matches(".wrong")) wrong.add(button.id);
    }
    document.getElementById("next").click();
  }
  return [numbers, [...wrong]];
}"""


@dataclass
class Problem:
    given: dict
    labels: list = field(default_factory=lambda: [0, 0, 1, 1, -1])
    links: list = field(default_factory=lambda: [(0, 1), (0, 2), (2, 3), (3, 4), (0, 4)])

    def tables(self):
        """Every table of the page, by the ops. Edges become (5, 5), with NaN where none is."""
        graph = ng.Graph.from_edges(*np.array(self.links, int).reshape(-1, 2).T, 5)
        t = dict(self.given)
        t["pre"], embed = ops.embed(csr_array(t["x"]), t["w0"])
        t["h0"], relu0 = ops.relu(t["pre"])
        t["z"], linear = ops.linear(t["h0"], t["w1"])
        t["s"], cosine = ops.cosine_scores(graph, t["z"])
        t["u"], t["norm"] = cosine.unit.u, np.linalg.norm(t["z"], axis=1)
        t["a"], softmax = ops.edge_softmax(graph, t["s"])
        t["mix"], mix = ops.aggregate(graph, t["a"], t["z"])
        t["h1"], relu1 = ops.relu(t["mix"])
        t["out"], merge = ops.parametric_attention(np.stack([t["h0"], t["h1"]]), t["theta"])
        t["c"] = merge.weights[..., 0].T
        t["logit"], classify = ops.linear(t["out"], t["wc"])
        t["loss"], entropy = ops.cross_entropy(t["logit"], np.array(self.labels))
        t["p"] = entropy.probabilities

        t["d_logit"] = ops.cross_entropy_backward(1.0, entropy)
        t["d_out"], t["d_wc"] = ops.linear_backward(t["d_logit"], classify)
        d_states, t["d_theta"] = ops.parametric_attention_backward(t["d_out"], merge)
        t["d_h0_merge"], t["d_h1"] = d_states
        t["d_mix"] = ops.relu_backward(t["d_h1"], relu1)
        t["d_a"], t["d_z_message"] = ops.aggregate_backward(t["d_mix"], mix)
        t["d_s"] = ops.edge_softmax_backward(t["d_a"], softmax)
        t["d_z_score"] = ops.cosine_scores_backward(t["d_s"], cosine)
        t["d_z"] = ops.node_attention_backward(t["d_mix"], ops.node_attention(graph, t["z"])[1])
        d_h0, t["d_w1"] = ops.linear_backward(t["d_z"], linear)
        t["d_h0"] = d_h0 + t["d_h0_merge"]
        t["d_pre"] = ops.relu_backward(t["d_h0"], relu0)
        t["d_w0"] = ops.embed_backward(t["d_pre"], embed)
        t["d_x"], _ = ops.linear_backward(t["d_pre"], ops.linear(t["x"], t["w0"])[1])

        # Steps within an op, which it does not return.
        t["t"] = (merge.states @ t["theta"])[..., 0].T / 2**0.5
        t["d_c"] = np.einsum("nd,knd->nk", t["d_out"], merge.states)
        mean_d_c = (t["c"] * t["d_c"]).sum(axis=1, keepdims=True)
        t["d_t"] = merge.slopes[..., 0].T * t["c"] * (t["d_c"] - mean_d_c)
        t["mean"] = graph.sum_by_target(t["a"] * t["d_a"])
        t["d_u"] = (graph.matrix(t["d_s"]) + graph.matrix(t["d_s"]).T) @ t["u"]
        t["along"] = (t["d_u"] * t["u"]).sum(axis=1)
        for name in ("s", "a", "d_a", "d_s"):
            values, t[name] = t[name], np.full((5, 5), np.nan)
            t[name][graph.targets, graph.sources] = values
        return t

    def numbers(self):
        return {
            f"{name}:{','.join(map(str, index))}": value
            for name, table in self.tables().items()
            for index, value in np.ndenumerate(table)
            if not np.isnan(value)
        }


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("playground") / "page.html"
    assert main(["--out", str(path)]) == 0
    return path


@pytest.fixture
def page(visit, file):
    return visit(file)


@pytest.fixture
def problem(page):
    return problem_on(page)


def problem_on(page):
    numbers, _ = page.evaluate(READ)
    shapes = {"x": (5, 3), "w0": (3, 2), "w1": (2, 2), "theta": (2, 1), "wc": (2, 2)}
    return Problem(
        {
            name: np.reshape(
                [float(numbers[f"{name}:{r},{c}"]) for r, c in np.ndindex(shape)], shape
            )
            for name, shape in shapes.items()
        }
    )


def assert_agrees(page, problem):
    numbers, wrong = page.evaluate(READ)
    shown = {key: x for key, x in numbers.items() if not key.startswith(("m_", "v_", "new_"))}
    assert shown == pytest.approx(problem.numbers(), abs=1e-9, rel=0)
    assert not wrong
    return numbers


def number(page, key):
    return page.locator(f'[id="{key}"]')


def read(page, selector):
    return float(page.inner_text(selector).replace("−", "-"))


def test_every_number_equals_the_ops_also_after_edits(page, problem):
    first = assert_agrees(page, problem)
    page.fill("#x-1-2", "-2.75")
    problem.given["x"][1, 2] = -2.75
    page.select_option("#label-4", "bio")
    page.select_option("#label-0", "none")
    problem.labels = [-1, 0, 1, 1, 1]
    page.check("#link-3-1")
    page.uncheck("#link-2-0")
    problem.links = [(0, 1), (2, 3), (3, 4), (0, 4), (1, 3)]
    page.click("#to-graph")
    number(page, "theta:1,0").click()
    page.fill("#given", "1.5")
    problem.given["theta"][1, 0] = 1.5
    assert assert_agrees(page, problem)["loss:"] != first["loss:"]
    page.click("#reset")
    assert page.evaluate(READ)[0] == first


def test_zero_vectors_huge_logits_and_no_edges(page, problem):
    for f in range(3):
        page.fill(f"#x-2-{f}", "0")
    page.fill("#x-0-0", "100")
    page.click("#to-graph")
    number(page, "w0:0,0").click()
    page.fill("#given", "100")
    problem.given["x"][2], problem.given["x"][0, 0], problem.given["w0"][0, 0] = 0, 100, 100
    assert assert_agrees(page, problem)["loss:"] > 1000
    page.click("#to-loss")
    assert "logit" in page.inner_text("#filled")  # in place of −ln(0)
    page.click("#to-softmax-back")  # where the chosen number is on an edge that is about to go
    while problem.links:
        page.uncheck("#link-{}-{}".format(*problem.links.pop()))
    assert_agrees(page, problem)


def test_bad_edits_are_refused_and_lose_nothing(page, problem):
    for text in ("", "1e999", "101"):
        page.locator("#x-0-0").select_text()
        page.keyboard.insert_text(text) if text else page.keyboard.press("Delete")
        assert "from −100 to 100" in page.inner_text("#refusal")
    for node in range(4):
        page.select_option(f"#label-{node}", "none")
    assert "keep its label" in page.inner_text("#refusal")
    assert page.input_value("#label-3") == "1"
    problem.labels = [-1, -1, -1, 1, -1]
    assert_agrees(page, problem)


@pytest.mark.parametrize("field", ["#x-0-0", "#given"])
def test_typing_key_by_key(page, field):
    def after(text):
        page.locator(field).select_text()
        page.keyboard.type(text)
        page.locator(field).blur()
        return page.input_value(field)

    assert after("1,5") == "1.5"
    loss = page.inner_text("#loss-now")
    for refused in ("250", "1,000", "3x", "0x1"):
        assert after(refused) == "1.5" and page.inner_text("#loss-now") == loss
    assert after("-.5") == "-0.5"


# Click each number of a step's tables, and read its sum as it is written.
SUMS = """() => {
  const text = (node) =>
    node.nodeType === Node.TEXT_NODE ? node.data
    : node.matches(".term") ? `(${node.lastChild.data})`
    : node.matches(".fraction") ? `((${[...node.children].map(text).join(")/(")}))`
    : [...node.childNodes].map(text).join("");
  const [get, sums] = [(id) => document.getElementById(id), {}];
  for (const step of ["loss", "loss-back", "layers-back", "softmax-back", "cosine-back", "adam"]) {
    get(`to-${step}`).click();
    for (const {id, value} of document.querySelectorAll("#tables section:last-child .number")) {
      get(id).click();
      sums[id] = [text(get("filled")), Number(value)];
    }
  }
  return sums;
}"""


@pytest.mark.parametrize("count", ["2", "90"])  # the larger makes probabilities of nearly 0 and 1
def test_the_digits_of_a_sum_give_its_value_by_hand(page, count):
    page.fill("#x-0-1", count)
    words = {"−": "-", "×": "*", "σ′": "slope", "√2": "√(2)", "√": "sqrt", "ε": "1e-8"}
    names = {"sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "slope": lambda x: 1 if x > 0 else 0.2}
    sums = page.evaluate(SUMS)
    assert len(sums) > 100
    for key, (text, value) in sums.items():
        for written, python in words.items():
            text = text.replace(written, python)
        if abs(value) >= 1e-14:
            assert eval(text.removeprefix("= "), names) == pytest.approx(value, 0.0051, 0), key


# Use a number of each table, the boxes of the edges and the nodes, and list those that then move.
MOVED = """() => {
  const [get, moved] = [(id) => document.getElementById(id), []];
  const controls = ".number:is([tabindex='0'], [id$='0,1']), [id^=link-0], [id^=link-1], .node";
  for (const step of ["softmax-back", "layers-back"]) {
    get(`to-${step}`).click();
    for (const {id} of document.querySelectorAll(controls)) {
      if (!get(id)) continue;
      get(id).focus();
      const before = get(id).getBoundingClientRect();
      get(id).dispatchEvent(new MouseEvent("click", {bubbles: true}));
      const after = get(id).getBoundingClientRect();
      if (Math.hypot(after.x - before.x, after.y - before.y) > 2) moved.push(`${step} ${id}`);
    }
  }
  return moved;
}"""


@pytest.mark.parametrize("size", [(360, 700), (768, 1024), (1280, 720)])
def test_no_control_moves_when_it_is_used(visit, file, size):
    page = visit(file, *size)
    assert page.evaluate(MOVED) == []


def test_the_graphs_numbers_can_be_read_on_a_phone(visit, file):
    page = visit(file, 360, 700)
    page.click("#to-softmax-back")
    size = "parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
    assert min(page.locator("#picture text").evaluate_all(f"all => all.map(text => {size})")) >= 12


def test_adam_equals_the_optimiser(page, problem):
    before, adam = problem.tables(), Adam({w: problem.given[w] for w in WEIGHTS}, lr=0.05)

    def step():
        tables = problem.tables()
        return adam.step(*({w: tables[d + w] for w in WEIGHTS} for d in ("", "d_")))

    for button in ("#train-1", "#train-10", "#train-10"):
        page.click(button)
    for _ in range(21):
        problem.given |= step()
    numbers = assert_agrees(page, problem)
    assert read(page, "#loss-now") == round(numbers["loss:"], 4) < before["loss"] / 2
    assert numbers["a:0,2"] < before["a"][0, 2] / 2  # the edge between the two topics
    for name, new in step().items():
        for (r, c), value in np.ndenumerate(new):
            assert numbers[f"new_{name}:{r},{c}"] == pytest.approx(value, abs=1e-9)


def test_a_click_shows_the_sum_its_inputs_and_its_line(page, problem):
    tables = problem.tables()
    page.click("#to-softmax-back")
    number(page, "d_s:0,2").click()
    inputs = ["a:0,2", "d_a:0,2", "mean:0"]
    assert page.locator(".number.lit").evaluate_all("all => all.map(b => b.id)") == inputs
    for value in (tables["a"][0, 2], tables["d_a"][0, 2], tables["mean"][0]):
        assert f"{abs(value):.3g}" in page.inner_text("#filled")
    assert "ops/edge_softmax.py" in page.inner_text("#place")
    assert "d_weights - mean" in page.inner_text("#line")
    assert read(page, "#shares tr:last-child td:last-child") == float(f"{tables['d_s'][0, 2]:.3g}")

    page.click('.term[data-key="d_a:0,2"]')  # its inputs are not among this step's tables
    assert number(page, "z:2,1").get_attribute("class") == "number lit"
    page.click("text=Go to its step")
    assert page.url.endswith("#mix-back")
    page.click("#node-D")
    assert page.inner_text("#chosen-name").startswith("d_z_messageD,1")
    page.locator(".tag").last.click()
    assert page.inner_text("#chosen-name").startswith("aE←D")


def test_every_table_can_be_explained_and_keeps_its_promise(page):
    results = page.evaluate("""() => {
      const [get, results] = [(id) => document.getElementById(id), {}];
      get("delta").value = 0.01;
      for (let step = 0; step < 16; step++) {
        for (const {id} of document.querySelectorAll(".number[tabindex='0']")) {
          if (!get(id)) continue;  // it was there for the number that was chosen before
          get(id).click();
          const count = (css, key) => new Set([...document.querySelectorAll(css)].map(key)).size;
          results[id.split(":")[0]] = {
            lit: count(".number.lit", (b) => b.id), terms: count(".term", (b) => b.dataset.key),
            python: !get("python").hidden,
            nudge: get("nudge").hidden ? [] : [get("promised").value, get("happened").value],
          };
        }
        get("next").click();
      }
      return results;
    }""")
    assert len(results) > 45 and sum(bool(shown["nudge"]) for shown in results.values()) > 30
    for name, shown in results.items():
        given = name in (*WEIGHTS, "x")
        assert shown["lit"] == shown["terms"] and bool(shown["terms"]) != given, name
        assert shown["python"] == (name in LINES) != given, name
        if shown["nudge"]:
            promised, happened = (float(text.replace("−", "-")) for text in shown["nudge"])
            assert happened == pytest.approx(promised, rel=0.05, abs=5e-6), name


def test_a_nudge_runs_the_forward_pass_again(page, problem):
    page.click("#to-graph")
    number(page, "w0:0,0").click()
    page.fill("#delta", "-0.5")
    before = problem.tables()
    problem.given["w0"][0, 0] -= 0.5
    happened = problem.tables()["loss"] - before["loss"]
    assert read(page, "#happened") == pytest.approx(happened, rel=5e-3)
    assert read(page, "#promised") == pytest.approx(-0.5 * before["d_w0"][0, 0], rel=5e-3)
    assert read(page, "#promised") != read(page, "#happened")


@pytest.mark.parametrize(
    ("mistake", "first"),
    [
        ("diagonal", "d_s"), ("transpose", "d_z_message"), ("one-end", "d_u"),
        ("length", "d_z_score"), ("overwrite", "d_z"), ("gate", "d_mix"),
    ],
)  # fmt: skip
def test_a_mistake_marks_just_the_numbers_that_go_wrong(page, problem, mistake, first):
    page.select_option("#mistake", mistake)
    chosen, right = page.get_attribute(".number[aria-pressed=true]", "id"), problem.numbers()
    promised, happened = read(page, "#promised"), read(page, "#happened")
    assert page.is_visible("#nudge") and "which is nearer" in page.inner_text("#remark")
    assert abs(0.05 * right[chosen] - happened) < abs(promised - happened) / 3
    for _ in range(4):
        page.click("#next", force=True)
        assert not page.is_visible("#nudge") or "nudge less" not in page.inner_text("#remark")

    numbers, wrong = page.evaluate(READ)
    errors = {key: abs(numbers[key] - right[key]) for key in right if key.startswith(f"{first}:")}
    assert errors[chosen] == pytest.approx(max(errors.values()))
    differ = {key for key, x in problem.numbers().items() if abs(numbers[key] - x) > 1e-9}
    assert differ == {key for key in wrong if not key.startswith(("m_", "v_", "new_"))}
    assert wrong[0].startswith(f"{first}:")
    verdict = page.inner_text("#verdict")
    assert "d_w0 ✗ wrong" in verdict and "d_wc ✓ right" in verdict


def test_a_mistaken_sum_is_not_said_to_equal_its_rule(page):
    page.click("#to-softmax-back")
    assert page.inner_text("#filled").startswith("=")
    page.select_option("#mistake", "diagonal")
    assert page.inner_text("#filled").startswith("With the mistake:")
    assert page.inner_text("#place").endswith("without the mistake")
    assert "is the right d_s" in page.inner_text("#shares")


def test_by_keyboard_alone(page):
    keys = page.keyboard
    keys.press("ArrowLeft")
    for _ in range(5):
        keys.press("ArrowRight")
    keys.press("ArrowLeft")
    assert page.url.endswith("#softmax")
    for goal, key, chosen in (("edge-D-C", "Enter", "aC←D"), ("s:0,0", "ArrowDown", "sB←A")):
        for _ in range(80):
            keys.press("Tab")
            if page.evaluate("document.activeElement.id") == goal:
                break
        keys.press(key)
        assert page.inner_text("#chosen-name").startswith(chosen)
    for key, goal in (("Up", "0,0"), ("Right", "0,1"), ("Right", "0,2"), ("Down", "2,2")):
        keys.press(f"Arrow{key}")  # the last one passes over B←C, which is no edge
        assert page.evaluate("document.activeElement.id") == f"s:{goal}"
    page.focus("#x-0-0")
    keys.press("ArrowRight")  # moves the cursor, not the step
    page.reload()
    assert page.get_attribute("#to-softmax", "aria-current") == "step"


@pytest.mark.parametrize("size", [(320, 640), (768, 1024), (1024, 768), (1280, 720), (1920, 1080)])
def test_every_step_fits_the_screen(visit, file, size):
    page = visit(file, *size)
    for step in range(STEPS):
        assert f"step {step + 1} of" in page.text_content("#story h3")
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
        if size[0] > size[1]:  # a projector shows the step's first tables without scrolling
            box = page.locator("#tables section").first.bounding_box()
            assert box["y"] + box["height"] <= size[1]
        page.keyboard.press("ArrowRight")


def test_light_and_dark(visit, file):
    light, dark = (visit(file, color_scheme=scheme) for scheme in ("light", "dark"))
    colour = "getComputedStyle(document.body).backgroundColor"
    assert light.evaluate(colour) != dark.evaluate(colour)
    dark.click("#theme")
    assert light.evaluate(colour) == dark.evaluate(colour)


def test_in_firefox(firefox, file):
    firefox.open(file)
    problem = problem_on(firefox)
    firefox.type("#x-1-2", "-2,75")
    firefox.type("#x-0-0", "250")
    firefox.find("#link-3-1").click()
    problem.given["x"][1, 2] = -2.75
    problem.links.append((1, 3))
    assert_agrees(firefox, problem)

    firefox.find("#to-softmax").click()
    firefox.find('[id="s:0,0"]').send_keys(firefox.keys.ARROW_DOWN)
    assert firefox.find("#chosen-name").text.startswith("sB←A")
    firefox.find("#mistake [value=transpose]").click()
    assert "which is nearer" in firefox.find("#remark").text
    firefox.find("#reset").click()
    for width in (1280, 500):
        firefox.driver.set_window_rect(width=width, height=800)
        assert firefox.evaluate(MOVED) == []
        assert firefox.evaluate("() => document.body.scrollWidth <= innerWidth")
