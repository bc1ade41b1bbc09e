//! Caches written, read back and damaged.

use std::io::Cursor;

use glam::{DVec3, Quat, Vec3};
use legwork_cache::{Actor, Error, Header, Reader, Records, Writer};
use legwork_skeleton::{Frame, Joint, Pose, Skeleton, Transform};

/// Written by version 1 from sample.toml. It is never written again: it shows that old files still read.
const SAMPLE: &[u8] = include_bytes!("sample.poses");

fn arm() -> Skeleton {
    let joint = |name, parent| Joint::new(name, parent, Transform::from_translation(Vec3::Y));
    Skeleton::new(vec![joint("shoulder", None), joint("élan", Some(0))]).unwrap()
}

fn header(frames: u32) -> Header {
    Header::new(24.0, frames, DVec3::X * 1e7, vec![arm()], vec![Actor::new("a", 0), Actor::new("b", 0)])
}

fn moment(frame: u8) -> (Frame, Pose) {
    let turn = Frame::new(Vec3::Z * 0.3, Quat::from_rotation_z(frame.into()));
    let mut pose = Pose::rest(&arm());
    pose.frames.iter_mut().for_each(|joint| *joint = turn * *joint);
    (Frame::new(Vec3::X * f32::from(frame), turn.rotation), pose)
}

/// The second actor appears in the third of five frames.
fn written() -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), &header(5)).unwrap();
    for frame in 0..5 {
        let (root, pose) = moment(frame);
        writer.write_frame([Some((root, &pose)), Some((root, &pose)).filter(|_| frame >= 2)]).unwrap();
    }
    writer.finish().unwrap()
}

fn read_through(bytes: &[u8]) -> Result<(), Error> {
    let mut reader = Reader::new(bytes)?;
    while reader.next_frame()? {}
    Ok(())
}

#[test]
fn frames_come_back_in_any_order_to_a_part_in_thirty_thousand() {
    let (mut reader, mut pose) = (Reader::new(Cursor::new(written())).unwrap(), Pose::default());
    assert_eq!((reader.header().origin.x, reader.header().skeletons[0].joints()), (1e7, arm().joints()));
    assert_eq!(reader.actor(0, &mut pose), None);
    for frame in [3, 0, 4, 1] {
        reader.seek(frame.into()).unwrap();
        assert_eq!(reader.actor(1, &mut pose).is_some(), frame >= 2);
        assert_eq!(reader.actor(0, &mut pose), Some(moment(frame).0));
        for (read, given) in pose.frames.iter().zip(&moment(frame).1.frames) {
            assert!(
                read.position.abs_diff_eq(given.position, 6e-5)
                    && read.rotation.abs_diff_eq(given.rotation, 3e-5)
            );
        }
    }
    assert!(reader.seek(5).is_err() && reader.actor(2, &mut pose).is_none());
}

#[test]
fn any_cut_or_changed_byte_is_an_error() {
    let bytes = written();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x81;
        assert!(read_through(&bytes[..at]).is_err() && read_through(&changed).is_err(), "{at}");
    }
    let mut newer = bytes;
    newer[8] = 3;
    assert!(matches!(read_through(&newer), Err(Error::Version(3))));
}

#[test]
fn frames_that_do_not_match_the_header_are_refused() {
    let mut writer = Writer::new(Vec::new(), &header(1)).unwrap();
    assert!(writer.write_frame([None]).is_err() && writer.write_frame([None; 3]).is_err());
    assert!(writer.write_frame([None, Some((Frame::IDENTITY, &Pose::default()))]).is_err());
    assert!(writer.finish().is_err());
}

#[test]
fn the_sample_of_version_1_still_reads() {
    let (mut reader, mut pose) = (Reader::new(SAMPLE).unwrap(), Pose::default());
    let Header { fps, frames, origin, actors, .. } = reader.header().clone();
    assert_eq!((fps, frames, actors[1].name.as_str()), (2.0, 5, "ant.1"));
    let mut there = Vec::new();
    while reader.next_frame().unwrap() {
        there.push((0..2).filter(|&actor| reader.actor(actor, &mut pose).is_some()).count());
    }
    assert_eq!(there, [1, 1, 2, 2, 2]);
    let root = reader.actor(0, &mut pose).unwrap();
    let heights = pose.frames.iter().map(|joint| f64::from((root * *joint).position.y) + origin.y);
    assert!(heights.fold(f64::MAX, f64::min).abs() < 1e-3, "a foot is on the floor");
}

#[test]
fn a_copied_record_keeps_every_bit_beside_new_extra_bytes() {
    let (mut old, mut header) = (Reader::new(Cursor::new(written())).unwrap(), header(1));
    (header.stamp, header.actors[0].extra, header.actors[1].extra) = ("shot 4".into(), 2, 1);
    old.seek(3).unwrap();
    let (mut writer, record) = (Writer::new(Vec::new(), &header).unwrap(), old.record(0).unwrap());
    writer.copy(record, Some(Frame::IDENTITY), &[7, 8]).unwrap();
    writer.put(None, &[9]).unwrap();
    writer.end_frame().unwrap();

    let mut new = Reader::new(Cursor::new(writer.finish().unwrap())).unwrap();
    new.seek(0).unwrap();
    let [copy, absent] = [0, 1].map(|actor| new.record(actor).unwrap());
    assert_eq!((copy.pose_bytes(), copy.root()), (record.pose_bytes(), Some(Frame::IDENTITY)));
    assert_eq!((copy.extra(), absent.extra(), absent.root()), (&[7, 8][..], &[9][..], None));
    assert!(new.header().stamp == "shot 4" && new.record(2).is_none());
}

#[test]
fn frames_and_records_that_are_kept_stay_as_they_were_while_the_reader_goes_on() {
    let (mut reader, mut frames, mut track) = (Reader::new(SAMPLE).unwrap(), Vec::new(), Records::default());
    while reader.next_frame().unwrap() {
        assert_eq!(track.push(reader.record(0).unwrap()), frames.len());
        frames.push(reader.records().clone());
    }
    let roots: Vec<_> = frames.iter().map(|frame| frame.get(0).unwrap().root()).collect();
    assert!(roots[0] != roots[4] && (0..5).all(|frame| track.get(frame).unwrap().root() == roots[frame]));
}

/// Written by version 2 from sample.toml with `fps = 2`, and never again.
#[test]
fn the_sample_of_version_2_still_reads() {
    let mut reader = Reader::new(Cursor::new(include_bytes!("sample2.poses"))).unwrap();
    let Header { frames, stamp, actors, .. } = reader.header();
    assert_eq!((*frames, stamp.len(), actors[1].extra), (5, 16, 153));
    let mut is_there = |frame| reader.seek(frame).is_ok() && reader.record(1).unwrap().root().is_some();
    assert!(!is_there(0) && is_there(4));
}
