// Poses glTF files with three.js, as a second opinion. Prints JSON: for each file, a list of poses, each
// with a sample of the vertices of every mesh, in depth-first order of the nodes.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const MOST_CLIPS = 4;
const VERTICES_PER_POSE = 400;
/** Shares of a clip's length that fall between keys. */
const MOMENTS = [0.31, 0.77];

// The loader reports progress as a browser does.
globalThis.ProgressEvent ??= class extends Event {};

/**
 * The document with its buffers inside it, its nodes named by index, and no images, which need a browser.
 * @param {string} path
 * @returns {any}
 */
function selfContained(path) {
  const bytes = readFileSync(path);
  const end = bytes.toString("latin1", 0, 4) === "glTF" ? 20 + bytes.readUInt32LE(12) : undefined;
  const document = JSON.parse(bytes.toString("utf8", end ? 20 : 0, end));
  for (const [index, buffer] of (document.buffers ?? []).entries()) {
    if (buffer.uri?.startsWith("data:") || (!buffer.uri && (index > 0 || !end))) continue;
    const data = buffer.uri ? readFileSync(join(dirname(path), decodeURI(buffer.uri))) : bytes.subarray(end + 8);
    buffer.uri = `data:application/octet-stream;base64,${data.toString("base64")}`;
  }
  document.nodes.forEach((node, index) => (node.name = `node${index}`));
  document.meshes.forEach((mesh, index) => (mesh.name = `mesh${index}`));
  document.materials = document.materials?.map(() => ({}));
  return document;
}

/**
 * The meshes of a node and then of its children, which is not always the order that three keeps.
 * @param {any} document
 * @param {import("three").Object3D} scene
 * @param {number} index
 * @returns {import("three").Mesh[]}
 */
function meshesFrom(document, scene, index) {
  const own = (object) => [object, ...object.children.filter(({ name }) => !/^node\d+$/.test(name)).flatMap(own)];
  const object = scene.getObjectByName(`node${index}`);
  const below = (document.nodes[index].children ?? []).flatMap((child) => meshesFrom(document, scene, child));
  return object ? [...own(object).filter(({ isMesh }) => isMesh), ...below] : [];
}

/**
 * @param {string} path
 * @returns {Promise<object[]>}
 */
async function poses(path) {
  const document = selfContained(path);
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const { scene, animations } = await loader.parseAsync(JSON.stringify(document), "");
  const children = new Set(document.nodes.flatMap((node) => node.children ?? []));
  const roots = [...document.nodes.keys()].filter((index) => !children.has(index));
  const meshes = roots.flatMap((root) => meshesFrom(document, scene, root));
  const all = meshes.flatMap((mesh) => Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) => [mesh, index]));
  const step = Math.ceil(all.length / VERTICES_PER_POSE);
  const pose = (clip, time) => {
    scene.updateMatrixWorld(true);
    const place = ([mesh, index]) => mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray();
    return { clip, time, count: all.length, step, vertices: all.filter((_, index) => index % step === 0).map(place) };
  };

  const found = [pose(null, 0)];
  const mixer = new AnimationMixer(scene);
  for (const [index, clip] of animations.slice(0, MOST_CLIPS).entries()) {
    for (const time of MOMENTS.map((share) => share * clip.duration)) {
      const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
      action.clampWhenFinished = true;
      mixer.setTime(time);
      found.push(pose(index, time));
      action.stop();
    }
  }
  return found;
}

const files = [];
for (const path of process.argv.slice(2)) files.push(await poses(path));
console.log(JSON.stringify(files));
