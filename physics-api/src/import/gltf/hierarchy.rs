//! Walking the scene's tree of nodes, without recursion, as it may be of any depth.

use super::document::{Document, Index, Physics};
use super::transform::Transform;
use super::{Findings, ImportErrorKind, Result};
use crate::import::Node;

const ANIMATION_IGNORED: &str = "the animation that moves it is ignored";

/// A node of the scene that has physics.
pub struct Placed<'a> {
    pub label: Node,
    pub physics: &'a Physics,
    /// From its space to the world.
    pub transform: Transform,
    /// The index of the nearest node with a motion: itself, or an ancestor.
    pub mover: Option<usize>,
    /// The two ends of its joint, if it has one and both are in the scene.
    pub anchors: Option<[Anchor; 2]>,
}

/// One end of a joint.
pub struct Anchor {
    pub transform: Transform,
    /// The index of the node whose body it is on: its mover, else the nearest with a collider.
    pub holder: Option<usize>,
}

/// A node of the scene that has a mesh.
pub struct Shown {
    pub label: Node,
    pub mesh: Index,
    /// From its space to the world.
    pub transform: Transform,
}

/// What a node takes from its parent.
#[derive(Clone, Copy)]
struct Heritage {
    transform: Transform,
    mover: Option<usize>,
    /// The nearest node with a collider.
    solid: Option<usize>,
    animated: bool,
}

/// The nodes with physics in the document's default scene, in the order of their indices.
pub fn place<'a>(document: &'a Document, findings: &mut Findings) -> Result<Vec<Placed<'a>>> {
    let heritages = walk(document)?;
    let anchor = |index: usize| {
        let Heritage { transform, mover, solid, .. } = heritages[index]?;
        (!transform.is_collapsed()).then_some(Anchor { transform, holder: mover.or(solid) })
    };
    let anchors = |own: usize, connected: usize| {
        let (own, connected) = (anchor(own)?, anchor(connected)?);
        let transform = connected.transform.mirrored_as(&own.transform);
        Some([own, Anchor { transform, ..connected }])
    };
    let mut placed = Vec::new();
    for (index, (node, &heritage)) in document.nodes.iter().zip(&heritages).enumerate() {
        let label = document.label(index);
        let Some(physics) = &node.extensions.physics else { continue };
        match heritage {
            None => findings.warn(&label, "it is left out, as it is not in the default scene"),
            Some(Heritage { transform, .. }) if transform.is_collapsed() => {
                findings.warn(&label, "it is left out, as its scale is zero");
            }
            Some(Heritage { transform, mover, animated, .. }) => {
                if animated {
                    findings.warn(&label, ANIMATION_IGNORED);
                }
                let connected = physics.joint.as_ref().map(|joint| joint.connected_node);
                let connected = connected.map(|node| node.within(&document.nodes, "node", &label));
                let anchors = connected.transpose()?.and_then(|it| anchors(index, it));
                placed.push(Placed { label, physics, transform, mover, anchors });
            }
        }
    }
    Ok(placed)
}

/// The nodes with meshes in the document's default scene, in the order of their indices.
pub fn shown(document: &Document, findings: &mut Findings) -> Result<Vec<Shown>> {
    let mut shown = Vec::new();
    for (index, heritage) in walk(document)?.into_iter().enumerate() {
        let heritage = heritage.filter(|heritage| !heritage.transform.is_collapsed());
        let (Some(heritage), Some(mesh)) = (heritage, document.nodes[index].mesh) else { continue };
        let label = document.label(index);
        if heritage.animated {
            findings.warn(&label, ANIMATION_IGNORED);
        }
        shown.push(Shown { label, mesh, transform: heritage.transform });
    }
    Ok(shown)
}

/// What each node of the default scene hands to its children.
fn walk(document: &Document) -> Result<Vec<Option<Heritage>>> {
    let tree = Tree::new(document)?;
    let animated = animated(document)?;
    let top =
        Heritage { transform: Transform::IDENTITY, mover: None, solid: None, animated: false };
    let mut pending: Vec<_> = tree.roots(document)?.into_iter().map(|root| (root, top)).collect();
    let mut heritages = vec![None; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = &document.nodes[index];
        let physics = node.extensions.physics.as_ref();
        let moves = physics.is_some_and(|node| node.motion.is_some());
        let solid = physics.is_some_and(|node| node.collider.is_some());
        let heritage = Heritage {
            transform: parent.transform.then(node, &document.label(index))?,
            mover: if moves { Some(index) } else { parent.mover },
            solid: if solid { Some(index) } else { parent.solid },
            animated: parent.animated || animated[index],
        };
        // A scene that lists a root twice still has it once.
        if heritages[index].replace(heritage).is_none() {
            pending.extend(tree.children[index].iter().map(|&child| (child, heritage)));
        }
    }
    Ok(heritages)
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

/// The links between nodes, known to be in range and to form trees.
struct Tree {
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
}

impl Tree {
    fn new(document: &Document) -> Result<Self> {
        let count = document.nodes.len();
        let mut tree = Self { parents: vec![None; count], children: vec![Vec::new(); count] };
        for (index, node) in document.nodes.iter().enumerate() {
            let label = document.label(index);
            for child in &node.children {
                let child = child.within(&document.nodes, "node", &label)?;
                if let Some(first) = tree.parents[child].replace(index) {
                    let first = document.label(first);
                    let problem = format_args!("it is a child of {first}, and again of {label}");
                    return Err(ImportErrorKind::at(&document.label(child), problem));
                }
                tree.children[index].push(child);
            }
        }
        match tree.find_cycle() {
            Some(node) => Err(ImportErrorKind::at(
                &document.label(node),
                "it is its own ancestor: the nodes form a cycle",
            )),
            None => Ok(tree),
        }
    }

    /// Climbs from each node in turn, as far as a node that some climb has passed. If that was
    /// this climb, the node is on a cycle.
    fn find_cycle(&self) -> Option<usize> {
        let mut passed_by = vec![None; self.parents.len()];
        (0..self.parents.len()).find_map(|start| {
            let mut node = start;
            while passed_by[node].is_none() {
                passed_by[node] = Some(start);
                node = self.parents[node]?;
            }
            (passed_by[node] == Some(start)).then_some(node)
        })
    }

    /// The roots of the scene that the file names, else of its first, else of all its trees.
    fn roots(&self, document: &Document) -> Result<Vec<usize>> {
        let named = document.scene.map(|scene| scene.of(&document.scenes, "scene", "`scene`"));
        let Some(scene) = named.transpose()?.or(document.scenes.first()) else {
            return Ok((0..self.parents.len())
                .filter(|&node| self.parents[node].is_none())
                .collect());
        };
        let roots = scene.nodes.iter().map(|root| {
            let root = root.within(&document.nodes, "node", "the scene")?;
            let Some(parent) = self.parents[root] else { return Ok(root) };
            let problem =
                format!("it is both a root of the scene and a child of {}", document.label(parent));
            Err(ImportErrorKind::at(&document.label(root), problem))
        });
        roots.collect()
    }
}
