//! Patches of joined cells, none larger than a block, and the components that they form.

use crate::NavVolume;
use crate::store::{Components, Lists, NONE, Numbers, Set};
use crate::volume::Link;

/// A component is hollow if under this share of its links bend outwards; a few come from rounding.
const HOLLOW_SHARE: f32 = 0.002;
/// Spacings by which a neighbour must fall away for a link to bend outwards.
const CONVEX: f32 = 0.02;

#[derive(Clone, Default)]
pub(super) struct Patches {
    /// By cell; `NONE` for one that is in no patch.
    of: Vec<u32>,
    /// By patch; none for a number that is not in use.
    pub members: Lists<u32>,
    numbers: Numbers,
    /// Counts cells, those in front of their faces, links, and those that bend outwards.
    pub components: Components<4>,
}

/// The patches that a mend made, and the others that border on them or on what they replace.
pub(super) struct Mended {
    pub new: Vec<u32>,
    pub bordering: Vec<u32>,
}

impl Patches {
    pub fn of(&self, cell: u32) -> u32 {
        self.of[cell as usize]
    }

    /// Whether a patch is inside a box or the like. Shape alone cannot tell that from a bare room, so here, and only
    /// to choose between two sides, faces that mostly point inwards are believed.
    pub fn is_solid(&self, patch: u32) -> bool {
        let [cells, in_front, links, convex_links] = self.components.sums(patch);
        convex_links as f32 <= HOLLOW_SHARE * links as f32 && in_front <= cells / 2
    }

    /// Gathers the `cells` of some whole blocks anew. A patch is of one sort, by place in `cells`, and a cell of none
    /// is in no patch. The components are left for the caller to mend.
    pub fn mend<S: PartialEq>(
        &mut self,
        nav: &NavVolume,
        (cells, removed): (&Set, &[u32]),
        sorts: &[Option<S>],
        joins: impl Fn(u32, &Link) -> bool,
    ) -> Mended {
        self.of.resize(nav.cells.len(), NONE);
        for &cell in cells.nodes().iter().chain(removed) {
            let patch = std::mem::replace(&mut self.of[cell as usize], NONE);
            if patch != NONE && !self.members.of(patch).is_empty() {
                self.members.set(patch, &[]);
                self.components.remove(patch);
                self.numbers.give_back(patch);
            }
        }
        let (mut new, mut members) = (Vec::new(), Vec::new());
        for (&seed, sort) in cells.nodes().iter().zip(sorts) {
            if self.of(seed) != NONE || sort.is_none() {
                continue;
            }
            let (patch, mut done) = (self.numbers.take(), 0);
            self.of[seed as usize] = patch;
            members.clear();
            members.push(seed);
            while let Some(&from) = members.get(done) {
                for link in nav.links.of(from) {
                    if self.of(link.to) == NONE
                        && cells.place_of(link.to).is_some_and(|place| sorts[place as usize] == *sort)
                        && joins(from, link)
                    {
                        self.of[link.to as usize] = patch;
                        members.push(link.to);
                    }
                }
                done += 1;
            }
            self.members.set(patch, &members);
            self.components.insert(patch, counts(nav, &members));
            new.push(patch);
        }
        let outside = nav.cells_beside(cells).map(|cell| self.of(cell));
        let mut bordering: Vec<u32> = outside.filter(|&patch| patch != NONE).collect();
        bordering.sort_unstable();
        bordering.dedup();
        Mended { new, bordering }
    }

    /// Mends the components of patches that every link joins.
    pub fn join_by_links(&mut self, nav: &NavVolume, Mended { new, bordering }: Mended) {
        let Self { of, members, components, .. } = self;
        let around = |patch: u32| {
            let beside = members.of(patch).iter().flat_map(|&cell| nav.around(cell));
            beside.map(|cell| of[cell as usize]).filter(move |&other| other != patch)
        };
        components.mend(&[new, bordering].concat(), around);
    }
}

fn counts(nav: &NavVolume, members: &[u32]) -> [u32; 4] {
    let mut counts = [members.len() as u32, 0, 0, 0];
    for &from in members {
        let cell = nav.cell(from);
        let (outward, surface) = (cell.outward(), cell.surface());
        let is_convex = |other: &u32| {
            let other = nav.cell(*other);
            let is_parallel = other.offset == cell.offset && other.clearance == cell.clearance;
            !is_parallel && (other.outward() - outward).dot(other.surface() - surface) > CONVEX * nav.spacing
        };
        counts[1] += u32::from(cell.in_front);
        counts[2] += nav.links.of(from).len() as u32;
        counts[3] += nav.around(from).filter(is_convex).count() as u32;
    }
    counts
}
