//! What a host supplies, and what it can rely on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, thread};

use legwork_formats::Files;
use legwork_nav::NavVolume;
use legwork_stage::export::{Film, Shoot, report_json, scene_glb};
use legwork_stage::retarget::{Options, retarget};
use legwork_stage::snapshot::Trial;
use legwork_stage::{Assets, BakeJob, Host, Memo, Notice, Result, Stage, Status, Threads};

const FLOOR: &str = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";
/// More actors than one batch holds, and a `change` that is warned of.
const SCENE: &str = r#"
duration = 1
fps = 20
level = [{ mesh = "floor.obj" }]
character.ant.build = { legs = 6, leg_length = 1.0 }

[[actor]]
name = "ant"
character = "ant"
count = 20
walk = { wander = 4 }
change = [{ at = 9, speed = 2 }]
"#;

/// A host that lives in memory.
#[derive(Default)]
struct Game {
    files: BTreeMap<PathBuf, String>,
    asked: RefCell<Vec<PathBuf>>,
    told: RefCell<Vec<Notice>>,
    stored: RefCell<BTreeMap<String, Vec<u8>>>,
    baked: Cell<usize>,
    memo: Option<Memo>,
}

impl Game {
    fn with(scene: &str) -> Self {
        let files = [("scene.toml", scene), ("floor.obj", FLOOR)];
        Self { files: files.map(|(name, text)| (name.into(), text.into())).into(), ..Self::default() }
    }

    fn stage(&self) -> Stage {
        Stage::new(Assets::load("scene.toml", self).unwrap(), self).unwrap()
    }
}

impl Files for Game {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().push(path.into());
        self.files.get(path).map(|text| text.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// A thread for each job, the last first.
struct Backwards;

impl Threads for Backwards {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        thread::scope(|scope| (0..count).rev().for_each(|index| _ = scope.spawn(move || job(index))));
    }
}

impl Host for Game {
    fn tell(&self, notice: Notice) {
        self.told.borrow_mut().push(notice);
    }

    fn threads(&self) -> Arc<dyn Threads> {
        Arc::new(Backwards)
    }

    fn bake(&self, job: &BakeJob<'_>) -> Result<NavVolume> {
        if let Some(bytes) = self.stored.borrow().get(&job.name()) {
            return job.read(bytes);
        }
        self.baked.set(self.baked.get() + 1);
        job.bake().inspect(|volume| _ = self.stored.borrow_mut().insert(job.name(), volume.to_bytes()))
    }

    fn memo(&self) -> Option<&Memo> {
        self.memo.as_ref()
    }
}

#[test]
fn a_hosts_threads_and_stored_bakes_change_neither_the_digest_nor_the_notices() {
    let game = Game::with(SCENE);
    let mut plain = Stage::load("scene.toml", &game).unwrap();
    plain.run();
    let notices = plain.take_notices();
    assert!(matches!(&notices[..], [Notice::Warning(text)] if text.contains("after the scene ends")));
    for _ in 0..2 {
        let mut hosted = game.stage();
        hosted.run();
        assert_eq!((hosted.digest(), game.told.take()), (plain.digest(), notices.clone()));
    }
    assert_eq!(game.baked.get(), 1);
}

#[test]
fn a_stage_outlives_its_host_moves_between_threads_and_steps_past_its_end() {
    let mut stage = Game::with(SCENE).stage();
    stage = thread::spawn(move || (stage.run(), stage).1).join().unwrap();
    let (digest, root) = (stage.digest(), stage.actors()[0].root());
    assert!(stage.is_finished() && stage.frames_done() == 21);
    stage.step();
    assert!(stage.digest() != digest && stage.actors()[0].root() != root);
}

#[test]
fn a_part_is_made_again_only_when_its_keys_or_the_bytes_of_its_files_change() {
    let (memo, mut game) = (Memo::default(), Game::with(SCENE));
    game.memo = Some(memo.clone());
    let mut redone = |name: &str, text: &str| {
        game.files.insert(name.into(), text.into());
        game.stage();
        assert!(game.asked.take().contains(&"floor.obj".into()), "a reused part's files are still inputs");
        memo.sweep()
    };
    assert_eq!(redone("scene.toml", SCENE), ["level", "character `ant`", "nav"]);
    assert_eq!(redone("scene.toml", &SCENE.replace("wander = 4", "wander = 3")), [""; 0]);
    assert_eq!(redone("floor.obj", &FLOOR.replace('9', "8")), ["level", "nav"]);
    assert_eq!(redone("scene.toml", &SCENE.replace("legs = 6", "legs = 4")), ["character `ant`"]);
}

#[test]
fn a_limp_actor_says_so_has_no_planted_foot_and_is_observed_as_it_is_shown() {
    let mut stage = Game::with(&SCENE.replace("count = 20", "ragdoll = { at = 0.5 }")).stage();
    let mut films = [Film::default()];
    while !stage.is_finished() {
        stage.step_observed(&mut films);
        let actor = &stage.actors()[0];
        assert_eq!((films[0].roots.last(), films[0].poses.last()), (Some(&actor.root()), Some(actor.pose())));
    }
    let actor = &stage.actors()[0];
    assert_eq!((actor.status(), actor.planted()), (Status::Limp, &[false; 6][..]));
    assert_eq!(films[0].poses.len(), 21);
}

#[test]
fn a_call_that_does_not_fit_is_an_error() {
    let game = Game::with(SCENE);
    let mut stage = game.stage();
    let shoot = Shoot::new(stage.assets(), &[], None).unwrap();
    assert!(Shoot::new(stage.assets(), &[], Some(f64::NAN)).is_err());
    let mut films = vec![Film::without_poses(); 20];
    stage.step_observed(&mut films);
    assert!(report_json(&stage, &films).is_ok() && report_json(&stage, &[]).is_err());
    assert!(scene_glb(&stage, &films).is_err());
    assert!(shoot.glb(&mut stage, || ()).is_err() && Trial::run(&mut stage).is_err());

    let mut options = Options::default();
    options.rate = Some(0.0);
    let refusal = retarget("a.bvh", "b.bvh", &options, &game).err().unwrap();
    assert!(refusal.to_string().contains("outside the limits"), "{refusal}");
}
