// Holds the page's state, and asks the server again whenever the photo, box or model changes.

import { clearAnswer, showAnswer } from "./answer.js";
import { Problem, classify, listModels, useToken } from "./api.js";
import { BoxEditor } from "./box.js";
import { announce, byId } from "./dom.js";
import { acceptFiles } from "./intake.js";
import { showFile, showPreview } from "./picture.js";
import { linkRegions } from "./regions.js";

// Edits of the box that come closer together than this make one request.
const EDIT_PAUSE_MS = 150;

// The ListModelsResponse, or null when it must be fetched.
let catalogue = null;
// The file; its bytes, once read; and its size in pixels, once the server has told it.
let photo = null;
// Aborts the update in flight, after which that update must leave the page alone.
let updating = new AbortController();

const editor = new BoxEditor(() => update(EDIT_PAUSE_MS));
const chooser = byId("model");

const mebibytes = (bytes) => `${Math.ceil((10 * bytes) / 2 ** 20) / 10} MiB`;

function showCatalogue() {
  const { models, limits } = catalogue;
  const chosen = chooser.value;
  const names = models.flatMap(({ name, labels, aliases }) => [
    ...(labels.length > 0 ? [name] : []), // A model may be served under its aliases alone.
    ...Object.keys(aliases).sort().map((alias) => `${name}@${alias}`),
  ]);
  chooser.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  byId("chooser").hidden = names.length < 2;
  byId("size-limit").textContent = `, up to ${mebibytes(limits.image_bytes)}`;
  const kinds = names.length === 1 && models[0].labels.length;
  byId("only-model").textContent = kinds ? `${names[0]} tells ${kinds} kinds apart` : "";
}

// Null hides the last one.
function showProblem(problem) {
  byId("problem").hidden = !problem;
  byId("problem").classList.toggle("request", problem?.remedy === "token");
  byId("problem-title").textContent = problem ? (problem.title ?? "The page failed") : "";
  byId("problem-detail").textContent = problem?.message ?? "";
  byId("retry").hidden = problem?.remedy !== "retry";
  byId("sign-in").hidden = problem?.remedy !== "token";
  if (problem) byId("problem").scrollIntoView({ block: "nearest" });
  if (problem?.remedy === "token") byId("token").focus();
}

// Read once, so that a file which changes on disk stays the photo that is shown.
async function read(file) {
  const limit = catalogue.limits.image_bytes;
  if (file.size > limit) {
    const detail = `It is ${mebibytes(file.size)}, and the server takes ${mebibytes(limit)}.`;
    throw new Problem("This photo is too large", detail);
  }
  return file.arrayBuffer().catch(() => {
    throw new Problem("This file cannot be read", "It may be a folder, or it may have moved.");
  });
}

async function ask(signal) {
  // Every wait goes through this, so nothing runs on for a question that has been replaced.
  const current = async (promise) => {
    const value = await promise;
    signal.throwIfAborted();
    return value;
  };
  if (!catalogue) {
    catalogue = await current(listModels(signal));
    showCatalogue();
  }
  if (!photo) return;
  announce(`Classifying ${photo.file.name}`);
  photo.bytes ??= await current(read(photo.file));
  const question = { model: chooser.value, box: editor.box, preview: !photo.size };
  const response = await current(classify(photo.bytes, question, signal));
  if (question.preview) {
    photo.size = { width: response.image_width, height: response.image_height };
    showPreview(response.preview, photo.size);
    editor.reset(photo.size);
  }
  showAnswer(response, photo.size);
}

// Brings the page up to date with the photo, the box and the model.
async function update(pauseMs = 0) {
  updating.abort();
  const { signal } = (updating = new AbortController());
  // The notice is about to go, and must not take the focus with it.
  if (byId("problem").contains(document.activeElement)) byId(photo ? "result" : "choose").focus();
  showProblem(null);
  byId("workspace").ariaBusy = true;
  try {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    signal.throwIfAborted();
    await ask(signal);
  } catch (error) {
    if (signal.aborted) return;
    catalogue = null; // The models or the limits may be what has changed.
    announce("");
    clearAnswer();
    showProblem(error);
  }
  byId("workspace").ariaBusy = false;
}

acceptFiles(([file, ...others]) => {
  if (!file) {
    return showProblem(new Problem("That is a link", "Save or copy the photo itself first."));
  }
  photo = { file, bytes: null, size: null };
  clearAnswer();
  editor.reset(null);
  showFile(file, others.length);
  const wasChoosing = document.activeElement === byId("choose");
  byId("welcome").hidden = true;
  byId("workspace").hidden = byId("choose-another").hidden = false;
  if (wasChoosing) byId("choose-another").focus();
  update();
});

chooser.onchange = byId("retry").onclick = () => update();
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  useToken(byId("token").value);
  event.target.reset();
  update();
};
linkRegions();
update();
