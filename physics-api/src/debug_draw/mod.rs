//! Drawing a world as coloured lines, for any renderer.

mod outline;

use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::limits::MAX_SIZE;
use physics_core::{Aabb, BodyKind, Error, Pose};

use crate::Machine;
use crate::types::check;
use crate::world::{FrontEnd, JointRecord, Store, joints};

/// The lines that draw a path, for each of its points.
const LINES_PER_POINT: usize = 8;

/// What [`World::draw`](crate::World::draw) draws. By default, all but the centres of mass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct DrawOptions {
    /// The outlines of solid colliders, coloured by their body's kind and sleep.
    pub shapes: bool,
    /// The outlines of sensors.
    pub sensors: bool,
    /// Each contact point, as a line along its normal.
    pub contacts: bool,
    /// Each joint's two frames, and lines to them from their bodies' origins.
    pub joints: bool,
    /// The axes of each dynamic body, at its centre of mass.
    pub centers_of_mass: bool,
    /// The length of normals and axes, in m. The default is 0.2.
    pub marker_size: f32,
    /// Leaves out the colliders, triangles and markers that are wholly outside this box.
    pub region: Option<Aabb>,
}

impl Default for DrawOptions {
    fn default() -> Self {
        Self {
            shapes: true,
            sensors: true,
            contacts: true,
            joints: true,
            centers_of_mass: false,
            marker_size: 0.2,
            region: None,
        }
    }
}

impl DrawOptions {
    crate::types::builders! {
        /// Sets whether solid colliders are drawn.
        shapes: bool,
        /// Sets whether sensors are drawn.
        sensors: bool,
        /// Sets whether contacts are drawn.
        contacts: bool,
        /// Sets whether joints are drawn.
        joints: bool,
        /// Sets whether centres of mass are drawn.
        centers_of_mass: bool,
        /// Sets the length of normals and axes.
        marker_size: f32,
        /// Draws only what reaches into this box.
        region: Aabb,
    }
}

/// A straight line, in world coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Where it starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// What it shows, which gives its [colour](LineKind::color).
    pub kind: LineKind,
}

/// What a [`Line`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// A collider on a fixed body. Grey.
    Fixed,
    /// A collider on a kinematic body. Teal.
    Kinematic,
    /// A collider on a dynamic body that is awake. Orange.
    Awake,
    /// A collider on a dynamic body that sleeps. Slate blue.
    Asleep,
    /// A sensor. Yellow.
    Sensor,
    /// A contact's normal, from its point. Magenta.
    Contact,
    /// From a body to a joint's frame, or between the two frames. Sky blue.
    Joint,
    /// The X axis of a frame. Red.
    AxisX,
    /// The Y axis of a frame. Green.
    AxisY,
    /// The Z axis of a frame. Blue.
    AxisZ,
}

impl LineKind {
    /// Its red, green and blue in sRGB.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::Fixed => [150, 150, 150],
            Self::Kinematic => [0, 170, 150],
            Self::Awake => [245, 150, 30],
            Self::Asleep => [100, 110, 180],
            Self::Sensor => [235, 220, 60],
            Self::Contact => [230, 60, 200],
            Self::Joint => [100, 190, 240],
            Self::AxisX => [230, 50, 50],
            Self::AxisY => [60, 200, 70],
            Self::AxisZ => [60, 100, 250],
        }
    }
}

pub(crate) fn draw(
    FrontEnd { store, contacts, .. }: &FrontEnd,
    options: DrawOptions,
    emit: &mut dyn FnMut(Line),
) -> Result<(), Error> {
    check::range("marker_size", options.marker_size, 0.0, MAX_SIZE)?;
    options.region.map(check::bounds).transpose()?;
    let mut canvas = Canvas { store, options, emit };
    canvas.colliders();
    if options.centers_of_mass {
        for body in store.bodies.iter().filter(|body| body.is_simulated()) {
            canvas.axes(Pose::new(-body.arm_to(store.origin), body.state.pose.rotation));
        }
    }
    if options.contacts {
        for point in contacts.all(store).flat_map(|contact| contact.points) {
            let tip = point.position + point.normal * options.marker_size;
            canvas.marker(point.position, tip, LineKind::Contact);
        }
    }
    if options.joints {
        store.joints.iter().for_each(|joint| canvas.joint(joint));
    }
    Ok(())
}

struct Canvas<'a> {
    store: &'a Store,
    options: DrawOptions,
    emit: &'a mut dyn FnMut(Line),
}

impl Canvas<'_> {
    fn colliders(&mut self) {
        for collider in self.store.colliders.iter() {
            let Some(body) = self.store.bodies.get(collider.body) else { continue };
            let kind = match body.spec.kind {
                _ if collider.def.sensor => LineKind::Sensor,
                BodyKind::Dynamic if body.asleep => LineKind::Asleep,
                BodyKind::Dynamic => LineKind::Awake,
                BodyKind::Kinematic => LineKind::Kinematic,
                _ => LineKind::Fixed,
            };
            let wanted =
                if collider.def.sensor { self.options.sensors } else { self.options.shapes };
            let placed = Placed {
                shape: &collider.def.shape,
                pose: self.store.pose_of(collider).seen_from(self.store.origin),
            };
            if wanted && body.enabled && self.shows(&placed.bounds()) {
                outline::trace(&placed, self.options.region, &mut |from, to| {
                    let [from, to] = [from, to].map(|end| placed.pose.transform_point(end));
                    (self.emit)(Line { from, to, kind });
                });
            }
        }
    }

    fn joint(&mut self, joint: &JointRecord) {
        let bodies = joint.attachments.map(|side| self.store.bodies.get(side.body()?));
        if bodies.iter().flatten().any(|body| !body.enabled) {
            return;
        }
        let mut frames =
            joints::world_frames(self.store, joint).map(|it| it.seen_from(self.store.origin));
        let [first, second] = frames.map(|frame| frame.position);
        match joint.machine.as_deref().map(|it| (&it.machine, it.travel)) {
            Some((Machine::Pulley { pulleys, .. }, _)) => {
                let [one, other] = pulleys.map(|it| (it - self.store.origin).as_vec3());
                self.polyline([first, one, other, second]);
            }
            Some((Machine::Path { spline }, travel)) => {
                let count = LINES_PER_POINT * spline.points().len();
                let place = |at| spline.pose_at(spline.length() * (at as f32 / count as f32));
                self.polyline((0..=count).map(|at| (frames[0] * place(at)).position));
                frames[0] = frames[0] * spline.pose_at(travel as f32);
            }
            _ => self.polyline([first, second]),
        }
        for (body, frame) in bodies.into_iter().zip(frames) {
            self.axes(frame);
            if let Some(body) = body {
                self.marker(
                    body.state.pose.seen_from(self.store.origin).position,
                    frame.position,
                    LineKind::Joint,
                );
            }
        }
    }

    fn polyline(&mut self, points: impl IntoIterator<Item = Vec3>) {
        let mut last = None;
        for point in points {
            self.marker(last.replace(point).unwrap_or(point), point, LineKind::Joint);
        }
    }

    fn axes(&mut self, frame: Pose) {
        let kinds = [LineKind::AxisX, LineKind::AxisY, LineKind::AxisZ];
        for (axis, kind) in Vec3::AXES.into_iter().zip(kinds) {
            let tip = frame.transform_point(axis * self.options.marker_size);
            self.marker(frame.position, tip, kind);
        }
    }

    fn marker(&mut self, from: Vec3, to: Vec3, kind: LineKind) {
        if from != to && self.shows(&Aabb::of([from, to])) {
            (self.emit)(Line { from, to, kind });
        }
    }

    fn shows(&self, bounds: &Aabb) -> bool {
        self.options.region.is_none_or(|region| region.overlaps(bounds))
    }
}
