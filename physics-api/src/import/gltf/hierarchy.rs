//! Walking the scene's tree of nodes, without recursion, as it may be of any depth.

use super::document::{Document, Index, Physics};
use super::joint_data::Ends;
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
    /// The index of the nearest node that is a body by its motion or as a compound: itself, or an
    /// ancestor.
    pub body_node: Option<usize>,
    /// The two ends of its joint, if it has one and both are in the scene.
    pub anchors: Option<[Anchor; 2]>,
}

/// One end of a joint.
pub struct Anchor {
    pub transform: Transform,
    /// The node whose body holds this end: the nearest that is a body, else the nearest with a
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
    body_node: Option<usize>,
    /// Whether that body is dynamic or kinematic.
    moves: bool,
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
    let mut placed = Vec::new();
    for (index, (node, &inherited)) in document.nodes.iter().zip(&states).enumerate() {
        let label = document.label(index);
        let Some(physics) = &node.extensions.physics else { continue };
        match inherited {
            None => diagnostics.warn(&label, "it is left out, as it is not in the default scene"),
            Some(Inherited { transform, .. }) if transform.is_collapsed() => {
                diagnostics.warn(&label, "it is left out, as its scale is zero");
            }
            Some(Inherited { transform, body_node, animated, .. }) => {
                if animated {
                    diagnostics.warn(&label, ANIMATION_IGNORED);
                }
                let anchors = match &physics.joint {
                    Some(link) => anchors(link.ends, &label, &states)?,
                    None => None,
                };
                placed.push(PhysicsNode { label, physics, transform, body_node, anchors });
            }
        }
    }
    Ok(placed)
}

/// The `ends` of the joint on `node`, if both are in the scene.
fn anchors(ends: Ends, node: &Node, states: &[Option<Inherited>]) -> Result<Option<[Anchor; 2]>> {
    let anchor = |index: Index| {
        let state = index.of(states, "node", node)?.filter(|it| !it.transform.is_collapsed());
        Result::<_>::Ok(state.map(|Inherited { transform, body_node, collider_node, .. }| Anchor {
            transform,
            body_node: body_node.or(collider_node),
        }))
    };
    let Some(own) = anchor(Index(node.index))? else { return Ok(None) };
    Ok(match ends {
        Ends::Connected(other) => anchor(other)?.map(|other| {
            let transform = other.transform.mirrored_as(&own.transform);
            [own, Anchor { transform, ..other }]
        }),
        Ends::Bodies([first, second]) => {
            let end = |body: Option<Index>| {
                let on = |body_node| Anchor { transform: own.transform, body_node };
                let Some(body) = body else { return Ok(Some(on(None))) };
                anchor(body).map(|body| body.map(|body| on(body.body_node)))
            };
            end(first)?.zip(end(second)?).map(Into::into)
        }
    })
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
        body_node: None,
        moves: false,
        collider_node: None,
        animated: false,
    };
    let mut pending = Vec::from_iter(roots(document, &parents)?.into_iter().map(|it| (it, top)));
    let mut states = vec![None; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = &document.nodes[index];
        let physics = node.extensions.physics.as_ref();
        let is_body =
            physics.is_some_and(|node| node.motion.is_some() || node.is_compound && !parent.moves);
        let collides = physics.is_some_and(|node| node.collider.is_some());
        let inherited = Inherited {
            transform: parent.transform.then(node, &document.label(index))?,
            body_node: if is_body { Some(index) } else { parent.body_node },
            moves: if is_body { physics.and_then(Physics::moving).is_some() } else { parent.moves },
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
