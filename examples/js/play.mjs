// Checks an ONNX model against its test vectors, and then lets it play a game.
// The package that was exported with it has the rules, and makes the model's inputs.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import * as ort from "onnxruntime-web";

const TOLERANCE = 1e-4;

async function probabilitiesOf(model, { observation, actionMask }) {
  const { probabilities } = await model.run({
    observation: new ort.Tensor("float32", observation, [1, observation.length]),
    action_mask: new ort.Tensor("int8", actionMask, [1, actionMask.length]),
  });
  return probabilities.data;
}

/** Samples an action id, because always taking the likeliest move can be exploited. */
function drawAction(probabilities) {
  let left = Math.random();
  for (const [action, probability] of probabilities.entries()) {
    left -= probability;
    if (left < 0) return action;
  }
  // Rounding can leave the total just short of 1.
  return probabilities.findLastIndex((probability) => probability > 0);
}

/** Prints each entry that is too far off, and returns the largest difference. */
function compare(label, names, actual, expected) {
  const differences = names.map((name, index) => {
    const difference = Math.abs(actual[index] - expected[index]);
    if (!isSmall(difference)) {
      console.error(`${label}: ${name} is ${actual[index]}, but should be ${expected[index]}`);
    }
    return difference;
  });
  return Math.max(...differences);
}

// False for NaN, so a missing number counts as a mismatch.
const isSmall = (difference) => difference <= TOLERANCE;

async function passesTestVectors(model, description, cardclash) {
  const { actions, columns, test_vectors: vectors } = description;
  const columnNames = columns.map((column) => column.name);
  const inObservations = [];
  const inProbabilities = [];
  for (const [number, vector] of vectors.entries()) {
    const label = `Test vector ${number}`;
    const inputs = cardclash.observe(vector.view);
    const probabilities = await probabilitiesOf(model, inputs);
    inObservations.push(compare(label, columnNames, inputs.observation, vector.observation));
    inProbabilities.push(compare(label, actions, probabilities, vector.probabilities));
  }
  const largest = (differences) => Math.max(...differences).toExponential(1);
  console.log(`Checked ${vectors.length} test vectors for ${cardclash.players} players.`);
  console.log(`Largest difference in an observation: ${largest(inObservations)}`);
  console.log(`Largest difference in a probability: ${largest(inProbabilities)}`);
  return [...inObservations, ...inProbabilities].every(isSmall);
}

async function playGame(model, cardclash) {
  const game = cardclash.newGame();
  let moves = 0;
  for (; !game.over; moves++) {
    game.play(drawAction(await probabilitiesOf(model, cardclash.observe(game))));
  }
  console.log(`The model played every seat for ${moves} moves. Payoffs: ${game.payoffs.join(", ")}`);
}

const modelPath = process.argv[2];
if (!modelPath?.endsWith(".onnx")) {
  console.error("Usage: node play.mjs NAME.onnx, with its package in the folder NAME");
  process.exit(2);
}
const name = modelPath.replace(/\.onnx$/, "");
const description = JSON.parse(await readFile(`${name}.json`, "utf8"));
const { load } = await import(pathToFileURL(`${name}/index.js`));
const cardclash = await load();

// The model is small, and more threads would need special headers from a browser's server.
ort.env.wasm.numThreads = 1;
const model = await ort.InferenceSession.create(await readFile(modelPath), {
  executionProviders: ["wasm"],
});

if (await passesTestVectors(model, description, cardclash)) {
  await playGame(model, cardclash);
} else {
  console.error(`Mismatch: a difference is above ${TOLERANCE}.`);
  process.exitCode = 1;
}
