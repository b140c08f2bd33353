// Shows a ClassifyResponse: its objects, and the chosen one's predictions and regions.

import { announce, byId, html } from "./dom.js";
import { clearOverlay, showOverlay } from "./overlay.js";
import { regionOf } from "./regions.js";

const SOURCES = {
  BOX_SOURCE_REQUEST: "In your box",
  BOX_SOURCE_FOUND: "Found in the photo",
  BOX_SOURCE_WHOLE_FRAME: "The whole photo",
};

// Rounding must not turn a chance into a certainty.
function percent(chance) {
  if (chance < 0.001) return "<0.1%";
  return chance > 0.999 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}

const signed = (score) => `${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(2)}`;

// "073.Blue_Jay" reads "Blue Jay". The list of predictions keeps the labels as they are.
const readable = (label) => label.replace(/^\d{3}\.(?=\p{L})/u, "").replaceAll("_", " ");

// The headline for an object, whether that is a kind's name, and any advice.
function verdictOf({ unknown, confidence, box_source, predictions }) {
  const name = readable(predictions[0].label);
  if (box_source === "BOX_SOURCE_WHOLE_FRAME") {
    const whole = unknown ? "of an unknown kind" : `most like ${name}`;
    const advice = `As a whole, the photo is ${whole}. If there is an object, draw a box round it.`;
    return { headline: "No object found", named: false, advice };
  }
  if (unknown) {
    const advice = "This may be none of the model's kinds. Do not rely on the guesses below.";
    return { headline: "Unknown", named: false, advice };
  }
  const advice = confidence < 0.5 ? "This may well be wrong. A closer box or photo can help." : "";
  return { headline: name, named: true, advice };
}

// A bar between two fractions of its track.
function bar(from, to, kind = "") {
  const fill = html("span", { class: `fill ${kind}` });
  fill.style.left = `${100 * Math.min(from, to)}%`;
  fill.style.width = `${100 * Math.abs(to - from)}%`;
  return html("span", { class: "track" }, fill);
}

function showPredictions({ predictions, unknown }) {
  byId("predictions-title").textContent = unknown ? "Nearest guesses" : "Probabilities";
  const rows = predictions.map(({ label, probability }) => {
    const value = html("span", { class: "value" }, percent(probability));
    return html("li", {}, html("bdi", {}, label), value, bar(0, probability));
  });
  byId("predictions").replaceChildren(...rows);
}

function showRegions(object) {
  const [best] = object.predictions;
  const scores = object.contributions.map(({ score }) => score);
  const [low, high] = [Math.min(0, ...scores), Math.max(0, ...scores)];
  const along = (score) => (score - low) / (high - low || 1);
  const rows = object.contributions.map(({ region, score }) => {
    const { attributes, letter, title } = regionOf(object, region);
    const button = html(
      "button",
      { ...attributes, "aria-pressed": false, "aria-label": `${title}, ${signed(score)}` },
      html("span", { class: "tag" }, letter),
      html("span", { class: "name", title: region }, title),
      bar(along(0), along(score), score < 0 ? "against" : ""),
      html("span", { class: "value" }, signed(score)),
    );
    return html("li", {}, button);
  });
  byId("regions").style.setProperty("--zero", `${100 * along(0)}%`);
  byId("regions").replaceChildren(...rows);
  const name = html("bdi", {}, readable(best.label));
  byId("regions-help").replaceChildren("For or against ", name, ". The highest total wins.");
  byId("bias").textContent = signed(scores.reduce((rest, score) => rest - score, best.score));
  byId("score").textContent = signed(best.score);
}

function showObject(objects, index, size) {
  const object = objects[index];
  const { headline, named, advice } = verdictOf(object);
  const about = named ? "" : " in the first guess";
  const confidence = `${percent(object.confidence)} confidence${about}`;
  const several = objects.length > 1;
  const source = several ? `Object ${index + 1} of ${objects.length}` : SOURCES[object.box_source];
  byId("objects").elements[index].checked = true;
  byId("answer").classList.toggle("unknown", object.unknown);
  byId("source").textContent = source;
  byId("verdict").textContent = headline;
  byId("confidence").textContent = confidence;
  byId("advice").textContent = advice;
  showPredictions(object);
  showRegions(object);
  showOverlay(objects, index, size, (other) => other === index || showObject(objects, other, size));
  announce(`${source}: ${headline}, ${confidence}. ${advice}`);
}

// `size` is the image's.
export function showAnswer({ objects, model, model_version }, size) {
  const choices = objects.map((object, index) => {
    const radio = html("input", { type: "radio", name: "object", class: "spoken" });
    radio.onchange = () => showObject(objects, index, size);
    const tag = html("span", { class: "tag" }, index + 1);
    return html("label", {}, radio, tag, html("bdi", {}, verdictOf(object).headline));
  });
  const [legend, list] = byId("objects").children;
  legend.textContent = `${objects.length} objects found`;
  list.replaceChildren(...choices);
  byId("objects").hidden = objects.length === 1;
  const name = html("bdi", {}, model);
  byId("answered-by").replaceChildren("Answered by ", name, `, version ${model_version}`);
  showObject(objects, 0, size);
  byId("answer").hidden = false;
}

export function clearAnswer() {
  byId("answer").hidden = true;
  clearOverlay();
}
