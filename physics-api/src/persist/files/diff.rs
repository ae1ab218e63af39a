//! Comparing two saves, to hunt a desync.

use std::collections::BTreeMap;
use std::fmt;

use physics_core::ShapeTable;
use serde::Serialize;
use serde_json::Value;

use crate::Save;
use crate::persist::format::World;
use crate::types::Handle;

/// A value is cut to this many characters.
const MAX_SHOWN: usize = 120;

/// One way in which two saves differ, from [`Save::diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What differs: `world`, or a handle such as `body 2v0`.
    pub subject: String,
    /// Its field as a JSON save names it, such as `colliders[0].material.friction`. It is empty if
    /// only one save has the subject.
    pub field: String,
    /// The value in each save, as text.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, field, values: [one, other] } = self;
        let space = if field.is_empty() { "" } else { " " };
        write!(formatter, "{subject}{space}{field}: {one} and {other}")
    }
}

impl Save {
    /// All that differs between two saves, down to a single bit: first the world's settings, then
    /// each body, joint, vehicle, character and action by handle, and then contacts, forces and events.
    ///
    /// If those agree, and both saves have the state of the same engine, it also says whether that
    /// differs. Worlds that differ only there may part ways in a later step.
    #[doc(alias = "desync")]
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let mut found = Differences::default();
        // Both saves use one table, in which only equal shapes have the same number.
        ShapeTable::list(&[]).during(|| found.worlds([&self.world, &other.world]));
        if found.0.is_empty()
            && self.exact_backend() == other.exact_backend()
            && let [Some(one), Some(other)] = [self, other].map(Self::stored_state)
            && one.version == other.version
            && one.state != other.state
        {
            let values =
                [one, other].map(|it| format!("checksum {:08x}", crc32fast::hash(&it.state)));
            found.0.push(Difference {
                subject: "world".into(),
                field: "engine state".into(),
                values,
            });
        }
        found.0
    }
}

#[derive(Default)]
struct Differences(Vec<Difference>);

impl Differences {
    fn worlds(&mut self, worlds: [&World; 2]) {
        macro_rules! fields {
            ($($field:ident),*) => {$(
                self.values("world", stringify!($field), worlds.map(|it| tree(&it.$field)).each_ref());
            )*};
        }
        macro_rules! records {
            ($($list:ident),*) => {$(self.records(worlds.map(|it| &it.$list[..]), |it| it.id);)*};
        }
        fields!(gravity, bounds, sleeping, bounce_threshold, max_substeps, dt, origin);
        records!(bodies, joints, vehicles, characters, actions);
        fields!(ignored, overrides, loads, touching, sensed, pending, handles);
    }

    fn records<T: Serialize, H: Handle + Ord>(&mut self, lists: [&[T]; 2], id: impl Fn(&T) -> H) {
        let mut both = BTreeMap::<H, [Option<&T>; 2]>::new();
        for (side, list) in lists.into_iter().enumerate() {
            list.iter().for_each(|record| both.entry(id(record)).or_default()[side] = Some(record));
        }
        for (handle, sides) in both {
            let subject = handle.to_string();
            if let [Some(one), Some(other)] = sides {
                self.values(&subject, "", [&tree(one), &tree(other)]);
            } else {
                let values =
                    sides.map(|side| if side.is_some() { "present" } else { "absent" }.into());
                self.0.push(Difference { subject, field: String::new(), values });
            }
        }
    }

    fn values(&mut self, subject: &str, path: &str, values: [&Value; 2]) {
        match values {
            _ if are_same(values) => {}
            [Value::Object(one), Value::Object(other)]
                if one.keys().eq(other.keys()) && !one.contains_key("Same") =>
            {
                for ((key, one), other) in one.iter().zip(other.values()) {
                    // The fields of a definition are named as if they were its owner's.
                    let parts = [path, key].into_iter().filter(|it| !["", "def"].contains(it));
                    self.values(subject, &Vec::from_iter(parts).join("."), [one, other]);
                }
            }
            [Value::Array(one), Value::Array(other)]
                if !one.iter().chain(other).all(Value::is_f64) =>
            {
                // After a gap in one list all later items would differ, so only the first is named.
                let most = if one.len() == other.len() { usize::MAX } else { 1 };
                let item = |index| [one, other].map(|list| list.get(index).unwrap_or(&Value::Null));
                let indices =
                    (0..one.len().max(other.len())).filter(|&index| !are_same(item(index)));
                for index in indices.take(most) {
                    self.values(subject, &format!("{path}[{index}]"), item(index));
                }
            }
            _ => {
                let values = values.map(|value| show(value).chars().take(MAX_SHOWN).collect());
                self.0.push(Difference { subject: subject.into(), field: path.into(), values });
            }
        }
    }
}

fn tree(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("it is plain data")
}

/// Unlike `==`, this tells the two zeros apart.
fn are_same([one, other]: [&Value; 2]) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) => {
            a == b && a.as_f64().map(f64::to_bits) == b.as_f64().map(f64::to_bits)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|it| are_same(it.into()))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|it| are_same(it.into()))
        }
        _ => one == other,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Number(number) if number.is_f64() => {
            let double = number.as_f64().unwrap_or_default();
            let single = double as f32;
            if f64::from(single) == double { format!("{single:?}") } else { format!("{double:?}") }
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(show)).join(", ")),
        Value::Object(fields) => {
            fields.get("Same").map_or_else(|| value.to_string(), |it| format!("shape number {it}"))
        }
        _ => value.to_string(),
    }
}
