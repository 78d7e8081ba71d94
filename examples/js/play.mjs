// Checks an exported Podmobs model against its test vectors, and then asks it for a move.

import { readFile } from "node:fs/promises";
import * as ort from "onnxruntime-web";
import { observe } from "./observation.mjs";

const TOLERANCE = 1e-4;

async function probabilitiesOf(model, observation, mask) {
  const { probabilities } = await model.run({
    observation: new ort.Tensor("float32", observation, [1, observation.length]),
    action_mask: new ort.Tensor("int8", Int8Array.from(mask), [1, mask.length]),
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

async function passesTestVectors(model, description) {
  const { actions, columns, test_vectors: vectors } = description;
  const columnNames = columns.map((column) => column.name);
  const inObservations = [];
  const inProbabilities = [];
  for (const [number, vector] of vectors.entries()) {
    const label = `Test vector ${number}`;
    const observation = observe(vector.position, description);
    const probabilities = await probabilitiesOf(model, observation, vector.action_mask);
    inObservations.push(compare(label, columnNames, observation, vector.observation));
    inProbabilities.push(compare(label, actions, probabilities, vector.probabilities));
  }
  const largest = (differences) => Math.max(...differences).toExponential(1);
  console.log(`Checked ${vectors.length} test vectors for ${description.options.players} players.`);
  console.log(`Largest difference in an observation: ${largest(inObservations)}`);
  console.log(`Largest difference in a probability: ${largest(inProbabilities)}`);
  return [...inObservations, ...inProbabilities].every(isSmall);
}

async function printMove(model, description) {
  // Your game would give its own position, and the mask of the moves that its rules allow.
  const { position, action_mask: mask } = description.test_vectors.find(
    (vector) => vector.position.turn?.may_draw_lucky,
  );
  const probabilities = await probabilitiesOf(model, observe(position, description), mask);
  const action = drawAction(probabilities);
  const percent = (100 * probabilities[action]).toFixed(1);
  const situation = `In round ${position.turn.round}, seat ${position.seat}`;
  console.log(`${situation} plays ${description.actions[action]} (probability ${percent}%).`);
}

const modelPath = process.argv[2];
if (!modelPath?.endsWith(".onnx")) {
  console.error("Usage: node play.mjs MODEL.onnx");
  process.exit(2);
}
const description = JSON.parse(await readFile(modelPath.replace(/\.onnx$/, ".json"), "utf8"));

// The model is small, and more threads would need special headers from a browser's server.
ort.env.wasm.numThreads = 1;
const model = await ort.InferenceSession.create(await readFile(modelPath), {
  executionProviders: ["wasm"],
});

if (await passesTestVectors(model, description)) {
  await printMove(model, description);
} else {
  console.error(`Mismatch: a difference is above ${TOLERANCE}.`);
  process.exitCode = 1;
}
