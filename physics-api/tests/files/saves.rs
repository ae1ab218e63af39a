use std::fs;
use std::io::ErrorKind;

use physics_api::Save;
use serde_json::{Value, json};

use super::*;

#[test]
fn a_file_of_either_kind_loads_on_every_engine_with_the_same_handles() {
    let folder = tempfile::tempdir().unwrap();
    for ((from, to), name) in each_pair().zip(["säve 1.JSON", "save.bin"].into_iter().cycle()) {
        let ((old, mut sample), mut new, path) =
            (sample_at(from, 110), world(to), folder.path().join(name));
        old.save().write(&path).unwrap();
        assert_eq!(fs::read(&path).unwrap()[0] == b'{', name.ends_with("JSON"));
        new.load(&Save::read(&path).unwrap()).unwrap();
        assert_eq!(new.state_hash(), old.state_hash(), "{from} to {to}");
        assert_eq!(new.save().to_json(), old.save().to_json(), "{from} to {to}");
        sample.play_frames(&mut new, 110..140).unwrap();
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2.min(BACKENDS.len()));
}

#[test]
fn a_handle_that_the_game_stored_works_in_the_loaded_world() {
    let (old, sample) = sample_at(BACKENDS[0], 1);
    let stored: BodyId = serde_json::from_value(json!(sample.stack[1])).unwrap();
    let mut new = world(BACKENDS[0]);
    new.load(&Save::from_bytes(&old.save().to_bytes()).unwrap()).unwrap();
    assert_eq!(new.body(stored).unwrap().user_data(), 7);
}

#[test]
fn an_action_of_the_games_own_is_put_back_without_waking_its_body() {
    let ((mut world, sample), idle) = (sample_at(BACKENDS[0], 1), Action::custom(|_, _, _| Ok(())));
    let action = world.add_action(sample.stack[0], idle.clone()).unwrap();
    (0..60).for_each(|_| world.step(1.0 / 60.0).unwrap());
    world.load(&Save::from_bytes(&world.save().to_bytes()).unwrap()).unwrap();
    world.set_action(action, idle).unwrap();
    assert!(world.body(sample.stack[0]).unwrap().is_sleeping());
}

#[test]
fn shared_shapes_are_stored_once() {
    let json = sample_at(BACKENDS[0], 1).0.save().to_json();
    assert_eq!((json.matches("\"Hull\"").count(), json.matches("\"Same\"").count()), (1, 3));
}

#[test]
fn each_version_loads() {
    for (name, backend) in ["1.save", "1.json", "2.save", "2.json"]
        .into_iter()
        .flat_map(|name| BACKENDS.iter().map(move |it| (name, it)))
    {
        let mut world = world(backend);
        world.load(&Save::read(fixture(name)).unwrap()).unwrap();
        let counts = [
            world.joints().count(),
            world.vehicles().count(),
            world.characters().count(),
            world.actions().count(),
        ];
        assert_eq!((world.body_count(), counts), (33, [1; 4]));
        let stack = Vec::from_iter(world.bodies().filter(|body| body.user_data() == 7));
        assert!(stack.iter().all(Body::is_sleeping) && (stack[2].position().y - 1.25).abs() < 0.01);
        // It was saved after 110 steps at 8 rad/s.
        (0..10).for_each(|_| world.step(1.0 / 60.0).unwrap());
        assert!((world.joints().next().unwrap().angle() - 16.0).abs() < 0.5, "{name} on {backend}");
    }
}

#[test]
fn both_forms_of_each_version_hold_the_same_world() {
    for names in [["1.save", "1.json"], ["2.save", "2.json"]] {
        let [binary, json] = names.map(|name| Save::read(fixture(name)).unwrap());
        assert_eq!(binary.diff(&json), [], "{names:?}");
    }
}

/// The text of `value` with the keys of each object in descending order.
fn reversed(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(reversed)).join(","))
        }
        Value::Object(fields) => {
            let fields = fields.iter().rev().map(|(key, it)| format!("{key:?}: {}", reversed(it)));
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        _ => value.to_string(),
    }
}

#[test]
fn the_keys_of_a_json_save_may_come_in_any_order() {
    let mut world = sample_at(BACKENDS[0], 1).0;
    // Its shape is given in its body, and mentioned again in its definition.
    let hull = Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    world.add_character(CharacterDef::new([hull])).unwrap();
    let json = world.save().to_json();
    let text = reversed(&serde_json::from_str(&json).unwrap());
    assert!(Save::from_bytes(text.as_bytes()).unwrap().to_json() == json);
    assert!(
        refusal(text.replacen("\"Same\": ", "\"Same\": 9", 1).as_bytes()).contains("shape is 9")
    );
    assert!(refusal(text.replacen("\"density\"", "\"densty\"", 1).as_bytes()).contains("`densty`"));
}

fn refusal(bytes: &[u8]) -> String {
    Save::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn damaged_files_are_refused_with_their_cause() {
    let save = sample_at(BACKENDS[0], 30).0.save();
    let (binary, json) = (save.to_bytes(), save.to_json());
    for whole in [&binary[..], json.trim_end().as_bytes()] {
        for length in (0..40).chain((40..whole.len()).step_by(997)) {
            assert!(refusal(&whole[..length]).contains("cut short"), "{length}");
        }
    }
    for place in (12..binary.len()).step_by(101) {
        let mut damaged = binary.clone();
        damaged[place] ^= 0x10;
        assert!(refusal(&damaged).contains("corrupt"), "{place}");
    }
    assert!(
        refusal(&[&binary[..8], &[3], &binary[9..]].concat()).contains("version 3, which is newer")
    );
    assert!(
        refusal(json.replacen("\"version\": 2", "\"version\": 3", 1).as_bytes()).contains("newer")
    );
    assert!(refusal(b"{\"asset\": {}}").contains("not a save file"));
    Save::from_bytes(format!("\u{FEFF}{}", json.replace('\n', "\r\n")).as_bytes()).unwrap();

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 31).unwrap();
    let message = Save::read(huge.path()).unwrap_err().to_string();
    assert!(
        message.contains("1 GiB") && message.starts_with(huge.path().to_str().unwrap()),
        "{message}"
    );
}

#[test]
fn a_write_that_fails_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("taken")).unwrap();
    let error = world(BACKENDS[0]).save().write(folder.path().join("taken")).unwrap_err();
    assert!(error.to_string().contains("taken: cannot be written"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_empty_slot_can_be_told_from_a_corrupt_one() {
    let folder = tempfile::tempdir().unwrap();
    let slot = folder.path().join("slot");
    let error = Save::read(&slot).unwrap_err();
    assert_eq!((error.path(), error.io_kind()), (Some(&*slot), Some(ErrorKind::NotFound)));
    fs::write(&slot, "junk").unwrap();
    assert_eq!(Save::read(&slot).unwrap_err().io_kind(), None);
}

#[test]
fn a_stored_ragdoll_comes_back_unless_its_bones_do_not_fit() {
    let person = Skeleton::humanoid(1.8, 75.0);
    let ragdoll = Ragdoll::new(&mut world(BACKENDS[0]), &person, Pose::IDENTITY).unwrap();
    assert_eq!(serde_json::from_value::<Ragdoll>(json!(ragdoll)).unwrap(), ragdoll);
    let (mut orphaned, mut short) = (json!(ragdoll), json!(ragdoll));
    orphaned["links"][1][0] = json!(1);
    short["links"].as_array_mut().unwrap().pop();
    for stored in [orphaned, short] {
        let error = serde_json::from_value::<Ragdoll>(stored).unwrap_err();
        assert!(error.to_string().contains("each bone"), "{error}");
    }
}

fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().take(5).for_each(|it| numbers(it, found)),
        Value::Object(fields) => fields.values_mut().for_each(|it| numbers(it, found)),
        Value::Number(_) => found.push(value),
        _ => {}
    }
}

#[test]
fn an_edited_number_is_refused_and_changes_nothing_or_else_runs() {
    let sound: Value =
        serde_json::from_str(&sample_at(BACKENDS[0], 60).0.save().to_json()).unwrap();
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(6), [0, 0]);
    for _ in 0..600 {
        let (mut edited, mut found) = (sound.clone(), Vec::new());
        numbers(&mut edited, &mut found);
        let place = random.usize(..found.len());
        *found[place] = [json!(-1), json!(0), json!(3), json!(4_000_000_000_u32), json!(1e39)]
            [random.usize(..5)]
        .clone();
        let Ok(save) = Save::from_bytes(edited.to_string().as_bytes()) else { continue };
        let mut world = world(BACKENDS[0]);
        let is_loaded = world.load(&save).is_ok();
        assert!(is_loaded || world.body_count() == 0);
        (0..3).for_each(|_| world.step(1.0 / 60.0).unwrap());
        outcomes[usize::from(is_loaded)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn a_world_that_was_loaded_at_the_greatest_angle_saves_and_loads_again() {
    let mut edited: Value =
        serde_json::from_str(&sample_at(BACKENDS[0], 60).0.save().to_json()).unwrap();
    for joint in edited["world"]["joints"].as_array_mut().unwrap() {
        joint["angle"] = json!(physics_api::limits::MAX_FORCE);
    }
    let mut world = world(BACKENDS[0]);
    world.load(&Save::from_bytes(edited.to_string().as_bytes()).unwrap()).unwrap();
    for _ in 0..3 {
        world.step(1.0 / 60.0).unwrap();
        world.load(&world.save().neutral()).unwrap();
    }
}

#[test]
fn a_chain_that_is_woken_right_after_loading_bears_just_its_weight() {
    for &backend in BACKENDS {
        let (mut world, mut above, mut links) = (world(backend), Attachment::World, Vec::new());
        for (depth, mass) in (0_u8..).map(f32::from).zip([5.0, 5.0, 5.0, 5.0, 5.0, 100.0]) {
            let link = BodyDef::dynamic().collider(Shape::capsule(0.1, 0.7)).mass(mass);
            let link = world.add_body(link.position(Vec3::NEG_Y * (depth + 0.5))).unwrap();
            let joint = world.add_joint(JointDef::ball(above, link, Vec3::NEG_Y * depth)).unwrap();
            links.push((link, joint));
            above = link.into();
        }
        (0..600).for_each(|_| world.step(1.0 / 60.0).unwrap());
        let (link, joint) = links[0];
        assert!(world.body(link).unwrap().is_sleeping(), "{backend}");
        world.load(&world.save().neutral()).unwrap();
        world.body_mut(link).unwrap().wake();
        for _ in 0..30 {
            world.step(1.0 / 60.0).unwrap();
            let load = world.joint(joint).unwrap().reaction().unwrap().force.length();
            assert!((load / (125.0 * 9.81) - 1.0).abs() < 0.2, "{backend}: {load}");
        }
    }
}
