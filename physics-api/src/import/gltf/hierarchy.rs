//! Walking the scene's tree of nodes, without recursion, as it may be of any depth.

use super::document::{Document, Index, Physics};
use super::transform::Transform;
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::Node;

const ANIMATION_IGNORED: &str = "the animation that moves it is ignored";

/// A node of the scene that has physics.
pub struct PhysicsNode<'a> {
    pub label: Node,
    pub physics: &'a Physics,
    /// From the node's local space to the world.
    pub transform: Transform,
    /// The index of the nearest node with a motion: itself, or an ancestor.
    pub motion_node: Option<usize>,
    /// The two ends of its joint, if it has one and both are in the scene.
    pub anchors: Option<[Anchor; 2]>,
}

/// One end of a joint.
pub struct Anchor {
    pub transform: Transform,
    /// The node whose body holds this end: the nearest with a motion, else the nearest with a
    /// collider.
    pub body_node: Option<usize>,
}

/// A node of the scene that has a mesh.
pub struct MeshNode {
    pub label: Node,
    pub mesh: Index,
    /// From the node's local space to the world.
    pub transform: Transform,
}

/// What a node inherits from its parent.
#[derive(Clone, Copy)]
struct Inherited {
    transform: Transform,
    motion_node: Option<usize>,
    /// The nearest node with a collider.
    collider_node: Option<usize>,
    animated: bool,
}

/// The nodes with physics in the document's default scene, in the order of their indices.
pub fn physics_nodes<'a>(
    document: &'a Document,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<PhysicsNode<'a>>> {
    let states = walk(document)?;
    let anchor = |index: usize| {
        let Inherited { transform, motion_node, collider_node, .. } = states[index]?;
        (!transform.is_collapsed())
            .then_some(Anchor { transform, body_node: motion_node.or(collider_node) })
    };
    let anchors = |own: usize, connected: usize| {
        let (own, connected) = (anchor(own)?, anchor(connected)?);
        let transform = connected.transform.mirrored_as(&own.transform);
        Some([own, Anchor { transform, ..connected }])
    };
    let mut placed = Vec::new();
    for (index, (node, &inherited)) in document.nodes.iter().zip(&states).enumerate() {
        let label = document.label(index);
        let Some(physics) = &node.extensions.physics else { continue };
        match inherited {
            None => diagnostics.warn(&label, "it is left out, as it is not in the default scene"),
            Some(Inherited { transform, .. }) if transform.is_collapsed() => {
                diagnostics.warn(&label, "it is left out, as its scale is zero");
            }
            Some(Inherited { transform, motion_node, animated, .. }) => {
                if animated {
                    diagnostics.warn(&label, ANIMATION_IGNORED);
                }
                let connected = physics.joint.as_ref().map(|joint| joint.connected_node);
                let connected = connected.map(|node| node.within(&document.nodes, "node", &label));
                let anchors = connected.transpose()?.and_then(|it| anchors(index, it));
                placed.push(PhysicsNode { label, physics, transform, motion_node, anchors });
            }
        }
    }
    Ok(placed)
}

/// The nodes with meshes in the document's default scene, in the order of their indices.
pub fn mesh_nodes(document: &Document, diagnostics: &mut Diagnostics) -> Result<Vec<MeshNode>> {
    let mut shown = Vec::new();
    for (index, inherited) in walk(document)?.into_iter().enumerate() {
        let inherited = inherited.filter(|inherited| !inherited.transform.is_collapsed());
        let (Some(inherited), Some(mesh)) = (inherited, document.nodes[index].mesh) else {
            continue;
        };
        let label = document.label(index);
        if inherited.animated {
            diagnostics.warn(&label, ANIMATION_IGNORED);
        }
        shown.push(MeshNode { label, mesh, transform: inherited.transform });
    }
    Ok(shown)
}

/// The inherited state of each node of the default scene.
fn walk(document: &Document) -> Result<Vec<Option<Inherited>>> {
    let parents = parents(document)?;
    let animated = animated(document)?;
    let top = Inherited {
        transform: Transform::IDENTITY,
        motion_node: None,
        collider_node: None,
        animated: false,
    };
    let mut pending = Vec::from_iter(roots(document, &parents)?.into_iter().map(|it| (it, top)));
    let mut states = vec![None; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = &document.nodes[index];
        let physics = node.extensions.physics.as_ref();
        let moves = physics.is_some_and(|node| node.motion.is_some());
        let collides = physics.is_some_and(|node| node.collider.is_some());
        let inherited = Inherited {
            transform: parent.transform.then(node, &document.label(index))?,
            motion_node: if moves { Some(index) } else { parent.motion_node },
            collider_node: if collides { Some(index) } else { parent.collider_node },
            animated: parent.animated || animated[index],
        };
        // A scene that lists a root twice still has it once.
        if states[index].replace(inherited).is_none() {
            pending.extend(node.children.iter().map(|child| (child.get(), inherited)));
        }
    }
    Ok(states)
}

/// For each node, whether an animation changes its own transform.
fn animated(document: &Document) -> Result<Vec<bool>> {
    let mut animated = vec![false; document.nodes.len()];
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    for target in channels.map(|channel| &channel.target) {
        if let (Some(node), "translation" | "rotation" | "scale") = (target.node, &*target.path) {
            animated[node.within(&document.nodes, "node", "an animation")?] = true;
        }
    }
    Ok(animated)
}

/// The parent of each node. Fails unless all children are in range, and the nodes form trees.
fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        let label = document.label(index);
        for child in &node.children {
            let child = child.within(&document.nodes, "node", &label)?;
            if let Some(first) = parents[child].replace(index) {
                let first = document.label(first);
                let problem = format_args!("it is a child of {first}, and again of {label}");
                return Err(ImportErrorKind::at(&document.label(child), problem));
            }
        }
    }
    if let Some(node) = find_cycle(&parents) {
        let problem = "it is its own ancestor: the nodes form a cycle";
        return Err(ImportErrorKind::at(&document.label(node), problem));
    }
    Ok(parents)
}

/// Climbs from each node in turn, up to a node that has been visited. If this same climb visited
/// it, that node is on a cycle.
fn find_cycle(parents: &[Option<usize>]) -> Option<usize> {
    let mut passed_by = vec![None; parents.len()];
    (0..parents.len()).find_map(|start| {
        let mut node = start;
        while passed_by[node].is_none() {
            passed_by[node] = Some(start);
            node = parents[node]?;
        }
        (passed_by[node] == Some(start)).then_some(node)
    })
}

/// The roots of the scene that the file names, else of its first, else of all its trees.
fn roots(document: &Document, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let named = document.scene.map(|scene| scene.of(&document.scenes, "scene", "`scene`"));
    let Some(scene) = named.transpose()?.or(document.scenes.first()) else {
        return Ok((0..parents.len()).filter(|&node| parents[node].is_none()).collect());
    };
    let roots = scene.nodes.iter().map(|root| {
        let root = root.within(&document.nodes, "node", "the scene")?;
        let Some(parent) = parents[root] else { return Ok(root) };
        let problem =
            format!("it is both a root of the scene and a child of {}", document.label(parent));
        Err(ImportErrorKind::at(&document.label(root), problem))
    });
    roots.collect()
}
