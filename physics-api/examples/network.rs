//! Four peers push crates about over a link that loses and delays packets. Each guesses the others'
//! input, and rolls back through the `ggrs` crate when it was wrong. The fourth joins late, from a
//! save. All end with the same bits.

use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState,
};
use physics_api::prelude::*;
use physics_api::{Save, Snapshot};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// The frames before the fourth peer joins, and again after.
const ROUND: i32 = 120;
/// The share of packets that are lost, and the most ticks that one takes.
const LOSS: f32 = 0.15;
const MAX_DELAY: u32 = 6;

struct Config;

impl ggrs::Config for Config {
    /// The direction of a player's stick.
    type Input = [i8; 2];
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = usize;
}

fn level(backend: &str) -> Fallible<AnyWorld> {
    let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    for place in 0..12_u8 {
        let position = Vec3::new(f32::from(place % 4) - 1.5, 0.4 + 0.8 * f32::from(place / 4), 0.0);
        let cube = Shape::cuboid(Vec3::splat(0.8));
        world.add_body(BodyDef::dynamic().collider(cube).mass(10.0).position(position))?;
    }
    Ok(world)
}

fn add_player(world: &mut AnyWorld, player: usize) -> Fallible {
    let position = Vec3::new(player as f32 - 1.5, 3.0, 1.5);
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.4)).mass(50.0).position(position);
    world.add_body(ball.user_data(1 + player as u64))?;
    Ok(())
}

/// One frame of the game. It depends on nothing but the world and the input.
fn advance(world: &mut AnyWorld, sticks: impl Iterator<Item = [i8; 2]>) -> Fallible {
    for (player, [x, z]) in (1..).zip(sticks) {
        let ball = world.bodies().find(|body| body.user_data() == player).ok_or("no player")?.id();
        world.body_mut(ball)?.apply_force(Vec3::new(x.into(), 0.0, z.into()) * 100.0)?;
    }
    Ok(world.step(1.0 / 60.0)?)
}

/// What a player does, which the others cannot foresee.
fn stick(player: usize, frame: i32) -> [i8; 2] {
    let mut random = fastrand::Rng::with_seed(100 * player as u64 + frame as u64 / 9).fork();
    [random.i8(-5..=5), random.i8(-9..=3)]
}

struct Peer {
    world: AnyWorld,
    session: P2PSession<Config>,
    /// The world at the end of the round, as far as the input is known.
    outcome: Option<Snapshot>,
    rollbacks: usize,
}

impl Peer {
    fn new(
        world: AnyWorld,
        own: usize,
        players: usize,
        link: &Rc<RefCell<Link>>,
    ) -> Fallible<Self> {
        let mut builder = SessionBuilder::new()
            .with_num_players(players)?
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(Duration::from_secs(600));
        for player in 0..players {
            let kind = if player == own { PlayerType::Local } else { PlayerType::Remote(player) };
            builder = builder.add_player(kind, player)?;
        }
        let session = builder.start_p2p_session(Socket { own, link: Rc::clone(link) })?;
        Ok(Self { world, session, outcome: None, rollbacks: 0 })
    }

    /// Returns whether the outcome of the round is certain.
    fn tick(&mut self, own: usize) -> Fallible<bool> {
        if self.session.current_state() != SessionState::Running {
            self.session.poll_remote_clients();
            return Ok(false);
        }
        self.session.add_local_input(own, stick(own, self.session.current_frame()))?;
        for request in self.session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = self.world.snapshot()?;
                    if frame == ROUND {
                        self.outcome = Some(snapshot.clone());
                    }
                    cell.save(frame, Some(snapshot), Some(self.world.state_hash().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    self.world.restore(&cell.load().ok_or("no snapshot")?)?;
                    self.rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    advance(&mut self.world, inputs.into_iter().map(|(stick, _)| stick))?;
                }
            }
        }
        for event in self.session.events() {
            assert!(
                !matches!(event, GgrsEvent::DesyncDetected { .. }),
                "peer {own} is out of step"
            );
        }
        Ok(self.outcome.is_some() && self.session.confirmed_frame() >= ROUND)
    }
}

/// Plays one round, with a peer for each world, and leaves the worlds at its last frame.
fn play_round(worlds: Vec<AnyWorld>) -> Fallible<Vec<AnyWorld>> {
    let link = Rc::new(RefCell::new(Link { random: fastrand::Rng::with_seed(1), packets: vec![] }));
    let (players, mut peers) = (worlds.len(), Vec::new());
    for (own, world) in worlds.into_iter().enumerate() {
        peers.push(Peer::new(world, own, players, &link)?);
    }
    let mut finished = 0;
    while finished < players {
        let ticks = peers.iter_mut().enumerate().map(|(own, peer)| peer.tick(own).map(usize::from));
        finished = ticks.sum::<Fallible<usize>>()?;
        // ggrs resends by the clock. A game would wait for its next frame here.
        std::thread::sleep(Duration::from_millis(1));
    }
    let finish = |Peer { mut world, outcome, rollbacks, .. }| {
        world.restore(&outcome.ok_or("no outcome")?)?;
        println!("{:016x} after {rollbacks} rollbacks", world.state_hash());
        assert!(rollbacks > 0);
        Ok(world)
    };
    peers.into_iter().map(finish).collect()
}

fn play(backend: &str) -> Fallible {
    let mut worlds = vec![level(backend)?, level(backend)?, level(backend)?];
    for world in &mut worlds {
        (0..3).try_for_each(|player| add_player(world, player))?;
    }
    println!("Three peers on {backend}:");
    let mut worlds = play_round(worlds)?;

    // The others go on with the worlds that they have. A game sends these bytes reliably.
    let bytes = worlds[0].save().to_bytes();
    let mut guest = AnyWorld::new(WorldDef::default().backend(backend))?;
    guest.load(&Save::from_bytes(&bytes)?)?;
    worlds.push(guest);
    worlds.iter_mut().try_for_each(|world| add_player(world, 3))?;
    println!("A fourth joins, from {} bytes:", bytes.len());
    let worlds = play_round(worlds)?;

    for world in &worlds[1..] {
        assert_eq!(world.state_hash(), worlds[0].state_hash());
        assert_eq!(world.save().diff(&worlds[0].save()), []);
    }
    Ok(())
}

/// The simulated network. Each packet has its sender, its receiver, and the ticks until it arrives.
struct Link {
    random: fastrand::Rng,
    packets: Vec<(usize, usize, u32, Message)>,
}

struct Socket {
    own: usize,
    link: Rc<RefCell<Link>>,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let Link { random, packets } = &mut *self.link.borrow_mut();
        if random.f32() > LOSS {
            packets.push((self.own, *to, random.u32(1..=MAX_DELAY), message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let packets = &mut self.link.borrow_mut().packets;
        let arrived = packets.extract_if(.., |(_, to, ticks, _)| {
            *ticks -= u32::from(*to == self.own);
            *ticks == 0
        });
        arrived.map(|(from, _, _, message)| (from, message)).collect()
    }
}

fn main() -> Fallible {
    AnyWorld::BACKENDS.iter().try_for_each(|backend| play(backend))
}

#[test]
fn all_peers_agree() -> Fallible {
    main()
}
