"""check_usd.py FILE FRAME...: runs Pixar's validators on a USD file, and prints its posed meshes as JSON.

It needs PyPI's usd-core. A warning fails the file as an error does.
"""

import json
import sys

from pxr import Gf, Usd, UsdGeom, UsdSkel, UsdValidation, Vt

Point = tuple[float, float, float]


def skinned(root: Usd.Prim, frame: int) -> list[Point]:
    """The world positions of an actor's points, which must lie within its extent."""
    cache, points = UsdSkel.Cache(), []
    cache.Populate(UsdSkel.Root(root), Usd.TraverseInstanceProxies())
    low, high = UsdSkel.Root(root).GetExtentAttr().Get(frame)
    extent = Gf.Range3d(Gf.Vec3d(low) - Gf.Vec3d(1e-4), Gf.Vec3d(high) + Gf.Vec3d(1e-4))
    for binding in cache.ComputeSkelBindings(UsdSkel.Root(root), Usd.TraverseInstanceProxies()):
        skeleton = cache.GetSkelQuery(binding.GetSkeleton())
        world = binding.GetSkeleton().ComputeLocalToWorldTransform(frame)
        for target in binding.GetSkinningTargets():
            own = Vt.Vec3fArray(UsdGeom.Mesh(target.GetPrim()).GetPointsAttr().Get())
            if target.HasBlendShapes():
                shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(target.GetPrim()))
                weights = target.GetBlendShapeMapper().Remap(
                    skeleton.GetAnimQuery().ComputeBlendShapeWeights(frame)
                )
                indices, offsets = (
                    shapes.ComputeBlendShapePointIndices(),
                    shapes.ComputeSubShapePointOffsets(),
                )
                shapes.ComputeDeformedPoints(*shapes.ComputeSubShapeWeights(weights), indices, offsets, own)
            if not target.ComputeSkinnedPoints(skeleton.ComputeSkinningTransforms(frame), own, frame):
                sys.exit(f"{target.GetPrim().GetPath()} cannot be skinned")
            if not all(extent.Contains(Gf.Vec3d(point)) for point in own):
                sys.exit(f"{target.GetPrim().GetPath()} leaves its actor's extent")
            points += [tuple(world.Transform(Gf.Vec3d(point))) for point in own]
    return points


def posed(stage: Usd.Stage, frame: int) -> list[Point]:
    """The world positions of all visible points."""
    points: list[Point] = []
    walk = iter(stage.Traverse())
    for prim in walk:
        if prim.IsA(UsdGeom.Imageable) and UsdGeom.Imageable(prim).ComputeVisibility(frame) == "invisible":
            walk.PruneChildren()
        elif prim.IsA(UsdSkel.Root):
            points += skinned(prim, frame)
            walk.PruneChildren()
        elif mesh := UsdGeom.Mesh(prim):
            world = mesh.ComputeLocalToWorldTransform(frame)
            points += [tuple(world.Transform(Gf.Vec3d(point))) for point in mesh.GetPointsAttr().Get()]
    return points


def main(path: str, *frames: str) -> None:
    stage = Usd.Stage.Open(path)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = UsdValidation.ValidationContext(validators).Validate(
        stage, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate)
    )
    if faults:
        sys.exit("\n".join(fault.GetErrorAsString() for fault in faults))
    prims = [str(prim.GetPath()) for prim in stage.TraverseAll()]
    points = [posed(stage, int(frame)) for frame in frames]
    json.dump({"validators": len(validators), "prims": prims, "points": points}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
