//! Recast, Detour and DetourCrowd, set up with the usual values for a single tile.
//!
//! Every pointer here comes from the library's own allocator, is used on one thread, and is freed once.

use std::ptr::null_mut;

use glam::Vec3;
use legwork_formats::Geometry;
use recastnavigation_sys::*;

use crate::troupe::{SPEED, TIME_STEP, WANDER};

/// In metres.
pub const CELL: f32 = 0.3;
const CELL_HEIGHT: f32 = 0.2;
/// An agent's size, and the step it climbs, in cells.
const HEIGHT: i32 = 10;
const RADIUS: i32 = 1;
const CLIMB: i32 = 4;
/// In degrees.
const STEEPEST: f32 = 45.0;
const MOST_POLYGONS: usize = 256;
const ANYWHERE: dtQueryFilter = dtQueryFilter { m_areaCost: [1.0; 64], m_includeFlags: 1, m_excludeFlags: 0 };

thread_local!(static RANDOM: std::cell::RefCell<fastrand::Rng> = fastrand::Rng::with_seed(1).into());

extern "C" fn random() -> f32 {
    RANDOM.with_borrow_mut(fastrand::Rng::f32)
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    polygon: dtPolyRef,
    position: [f32; 3],
}

pub struct NavMesh {
    mesh: *mut dtNavMesh,
    query: *mut dtNavMeshQuery,
}

impl NavMesh {
    /// From triangles to a mesh that can be searched.
    pub fn bake(geometry: &Geometry) -> Self {
        let points: Vec<Vec3> = geometry.vertices.iter().map(|vertex| vertex.as_vec3()).collect();
        let low = points.iter().copied().fold(Vec3::MAX, Vec3::min);
        let high = points.iter().copied().fold(Vec3::MIN, Vec3::max);
        let (size, low, high) = (((high - low) / CELL).round().as_ivec3(), low.to_array(), high.to_array());
        let (vertices, vertex_count) = (points.as_ptr().cast(), points.len() as i32);
        let (corners, count) = (geometry.triangles.as_ptr().cast(), geometry.triangles.len() as i32);
        let mut areas = vec![0; geometry.triangles.len()];
        let areas = areas.as_mut_ptr();
        unsafe {
            let (log, spans, open) =
                (CreateContext(false), rcAllocHeightfield(), rcAllocCompactHeightfield());
            let (contours, polygons, detail) =
                (rcAllocContourSet(), rcAllocPolyMesh(), rcAllocPolyMeshDetail());
            assert!(rcCreateHeightfield(
                log,
                spans,
                size.x,
                size.z,
                low.as_ptr(),
                high.as_ptr(),
                CELL,
                CELL_HEIGHT
            ));
            rcMarkWalkableTriangles(log, STEEPEST, vertices, vertex_count, corners, count, areas);
            assert!(rcRasterizeTriangles(log, vertices, vertex_count, corners, areas, count, spans, CLIMB));
            rcFilterLowHangingWalkableObstacles(log, CLIMB, spans);
            rcFilterLedgeSpans(log, HEIGHT, CLIMB, spans);
            rcFilterWalkableLowHeightSpans(log, HEIGHT, spans);
            assert!(rcBuildCompactHeightfield(log, HEIGHT, CLIMB, spans, open));
            assert!(rcErodeWalkableArea(log, RADIUS, open) && rcBuildDistanceField(log, open));
            let (border, least_region, merged_region) = (0, 64, 400);
            assert!(rcBuildRegions(log, open, border, least_region, merged_region));
            let (error, longest_edge, flags) = (1.3, 40, rcBuildContoursFlags_RC_CONTOUR_TESS_WALL_EDGES);
            assert!(rcBuildContours(log, open, error, longest_edge, contours, flags as i32));
            assert!(rcBuildPolyMesh(log, contours, DT_VERTS_PER_POLYGON, polygons));
            assert!(rcBuildPolyMeshDetail(log, polygons, open, 6.0 * CELL, CELL_HEIGHT, detail));
            let baked = Self::of(&*polygons, &*detail);
            rcFreePolyMeshDetail(detail);
            rcFreePolyMesh(polygons);
            rcFreeContourSet(contours);
            rcFreeCompactHeightfield(open);
            rcFreeHeightField(spans);
            DeleteContext(log);
            baked
        }
    }

    unsafe fn of(polygons: &rcPolyMesh, detail: &rcPolyMeshDetail) -> Self {
        let flags = vec![ANYWHERE.m_includeFlags; polygons.npolys as usize];
        unsafe {
            let mut tile = dtNavMeshCreateParams {
                verts: polygons.verts,
                vertCount: polygons.nverts,
                polys: polygons.polys,
                polyFlags: flags.as_ptr(),
                polyAreas: polygons.areas,
                polyCount: polygons.npolys,
                nvp: polygons.nvp,
                detailMeshes: detail.meshes,
                detailVerts: detail.verts,
                detailVertsCount: detail.nverts,
                detailTris: detail.tris,
                detailTriCount: detail.ntris,
                bmin: polygons.bmin,
                bmax: polygons.bmax,
                walkableHeight: HEIGHT as f32 * CELL_HEIGHT,
                walkableRadius: RADIUS as f32 * CELL,
                walkableClimb: CLIMB as f32 * CELL_HEIGHT,
                cs: CELL,
                ch: CELL_HEIGHT,
                buildBvTree: true,
                ..std::mem::zeroed()
            };
            let (mut bytes, mut size) = (null_mut(), 0);
            assert!(dtCreateNavMeshData(&mut tile, &mut bytes, &mut size));
            let (mesh, query) = (dtAllocNavMesh(), dtAllocNavMeshQuery());
            assert_eq!((*mesh).init1(bytes, size, dtTileFlags_DT_TILE_FREE_DATA as i32), DT_SUCCESS);
            assert_eq!((*query).init(mesh, 2048), DT_SUCCESS);
            Self { mesh, query }
        }
    }

    pub fn random_point(&self) -> Point {
        let Point { mut polygon, mut position } = Point::default();
        let status = unsafe {
            (*self.query).findRandomPoint(&ANYWHERE, Some(random), &mut polygon, position.as_mut_ptr())
        };
        assert_eq!(status, DT_SUCCESS);
        Point { polygon, position }
    }

    fn random_point_near(&self, near: Point) -> Point {
        let Point { mut polygon, mut position } = near;
        let (centre, found) = (near.position.as_ptr(), position.as_mut_ptr());
        unsafe {
            let query = &*self.query;
            query.findRandomPointAroundCircle(
                near.polygon,
                centre,
                WANDER,
                &ANYWHERE,
                Some(random),
                &mut polygon,
                found,
            );
        }
        Point { polygon, position }
    }

    /// Searches and straightens. Says whether the path gets there.
    pub fn find_path(&self, from: Point, to: Point) -> bool {
        let (mut polygons, mut corners) = ([0; MOST_POLYGONS], [0.0; 3 * MOST_POLYGONS]);
        let (start, end, most) = (from.position.as_ptr(), to.position.as_ptr(), MOST_POLYGONS as i32);
        let (way, corners, mut count, mut corner_count) = (polygons.as_mut_ptr(), corners.as_mut_ptr(), 0, 0);
        unsafe {
            let query = &*self.query;
            let status =
                query.findPath(from.polygon, to.polygon, start, end, &ANYWHERE, way, &mut count, most);
            query.findStraightPath(
                start,
                end,
                way,
                count,
                corners,
                null_mut(),
                null_mut(),
                &mut corner_count,
                most,
                0,
            );
            status == DT_SUCCESS
        }
    }
}

impl Drop for NavMesh {
    fn drop(&mut self) {
        unsafe {
            dtFreeNavMeshQuery(self.query);
            dtFreeNavMesh(self.mesh);
        }
    }
}

/// Discs that wander the floors and avoid each other.
pub struct Agents<'a> {
    floors: &'a NavMesh,
    crowd: *mut dtCrowd,
    goals: Vec<Point>,
}

impl<'a> Agents<'a> {
    /// Places them the same way every time.
    pub fn new(floors: &'a NavMesh, count: usize) -> Self {
        RANDOM.set(fastrand::Rng::with_seed(1));
        let radius = RADIUS as f32 * CELL;
        let flags = UpdateFlags_DT_CROWD_ANTICIPATE_TURNS
            | UpdateFlags_DT_CROWD_OBSTACLE_AVOIDANCE
            | UpdateFlags_DT_CROWD_OPTIMIZE_VIS
            | UpdateFlags_DT_CROWD_OPTIMIZE_TOPO;
        let goals: Vec<_> = (0..count).map(|_| floors.random_point()).collect();
        unsafe {
            let disc = dtCrowdAgentParams {
                radius,
                height: HEIGHT as f32 * CELL_HEIGHT,
                maxAcceleration: 8.0,
                maxSpeed: SPEED,
                collisionQueryRange: 12.0 * radius,
                pathOptimizationRange: 30.0 * radius,
                updateFlags: flags as u8,
                ..std::mem::zeroed()
            };
            let crowd = dtAllocCrowd();
            assert!((*crowd).init(count as i32, radius, floors.mesh));
            goals.iter().for_each(|start| assert!((*crowd).addAgent(start.position.as_ptr(), &disc) >= 0));
            Self { floors, crowd, goals }
        }
    }

    pub fn advance(&mut self) {
        let crowd = unsafe { &mut *self.crowd };
        for (index, goal) in (0..).zip(&mut self.goals) {
            let agent = unsafe { &*crowd.getAgent(index) };
            if Vec3::from(agent.npos).distance(goal.position.into()) < 2.0 * agent.params.radius {
                *goal = self.floors.random_point_near(*goal);
                unsafe { crowd.requestMoveTarget(index, goal.polygon, goal.position.as_ptr()) };
            }
        }
        unsafe { crowd.update(TIME_STEP, null_mut()) };
    }

    pub fn positions(&self) -> Vec<Vec3> {
        let position = |index: usize| unsafe { (*(*self.crowd).getAgent(index as i32)).npos.into() };
        (0..self.goals.len()).map(position).collect()
    }
}

impl Drop for Agents<'_> {
    fn drop(&mut self) {
        unsafe { dtFreeCrowd(self.crowd) };
    }
}
