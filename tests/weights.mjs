// Plays a GLB file's first animation in three.js. Prints, as JSON, the blend-shape weights of every mesh that has
// any, by name, at each of the times that follow the file's name.
import { readFileSync } from "node:fs";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [file, ...times] = process.argv.slice(2);
const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
const mixer = new AnimationMixer(scene);
mixer.clipAction(animations[0]).play();

const meshesAt = (time) => {
  mixer.setTime(Number(time));
  const meshes = [];
  scene.traverse(({ morphTargetDictionary: names, morphTargetInfluences: weights }) => {
    if (names) meshes.push(Object.fromEntries(Object.entries(names).map(([name, index]) => [name, weights[index]])));
  });
  return meshes;
};
console.log(JSON.stringify(times.map(meshesAt)));
