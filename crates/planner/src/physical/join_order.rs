//! Searching for the cheapest order of inner joins.

use std::rc::Rc;

use super::join_graph::{JoinGraph, RelationSet};

/// The exact search takes time 3^n, so larger problems are first shrunk greedily to this size.
const EXACT_LIMIT: usize = 10;

/// The cost of a row that is built into a table, and of one that probes it, beside a result row.
const BUILD_COST: f64 = 2.0;
const PROBE_COST: f64 = 0.3;
/// A cross product is charged extra, since a wrong estimate does the most harm there.
const CROSS_PRODUCT_FACTOR: f64 = 100.0;

pub struct Tree {
    pub set: RelationSet,
    pub rows: f64,
    cost: f64,
    inputs: Option<[Rc<Tree>; 2]>,
}

impl Tree {
    pub fn inputs(&self) -> Option<[&Tree; 2]> {
        self.inputs
            .as_ref()
            .map(|[left, right]| [&**left, &**right])
    }
}

pub fn best(graph: &JoinGraph) -> Rc<Tree> {
    let leaf = |set| {
        Rc::new(Tree {
            set,
            rows: graph.rows(set),
            cost: 0.0,
            inputs: None,
        })
    };
    let mut trees: Vec<Rc<Tree>> = (0..graph.len())
        .map(|relation| leaf(1 << relation))
        .collect();
    while trees.len() > EXACT_LIMIT {
        join_cheapest_pair(graph, &mut trees);
    }
    search(graph, &trees)
}

fn join(graph: &JoinGraph, left: &Rc<Tree>, right: &Rc<Tree>, rows: f64) -> Tree {
    let (smaller, larger) = (left.rows.min(right.rows), left.rows.max(right.rows));
    let factor = if graph.connects(left.set, right.set) {
        1.0
    } else {
        CROSS_PRODUCT_FACTOR
    };
    let own = rows * factor + BUILD_COST * smaller + PROBE_COST * larger;
    let inputs = Some([left.clone(), right.clone()]);
    Tree {
        set: left.set | right.set,
        rows,
        cost: left.cost + right.cost + own,
        inputs,
    }
}

/// Joins the two trees whose result is smallest, preferring those that a condition links.
fn join_cheapest_pair(graph: &JoinGraph, trees: &mut Vec<Rc<Tree>>) {
    let pairs = (0..trees.len()).flat_map(|right| (0..right).map(move |left| (left, right)));
    let linked =
        |&(left, right): &(usize, usize)| graph.connects(trees[left].set, trees[right].set);
    let any_linked = pairs.clone().any(|pair| linked(&pair));
    let candidates = pairs.filter(|pair| !any_linked || linked(pair));
    let sized = candidates.map(|pair| (pair, graph.rows(trees[pair.0].set | trees[pair.1].set)));
    if let Some(((left, right), rows)) = sized.min_by(|a, b| a.1.total_cmp(&b.1)) {
        trees[left] = Rc::new(join(graph, &trees[left], &trees[right], rows));
        trees.remove(right);
    }
}

/// Dynamic programming over the subsets of `trees`.
fn search(graph: &JoinGraph, trees: &[Rc<Tree>]) -> Rc<Tree> {
    // Subsets are bit masks that index this list; the empty one holds a placeholder.
    let mut best = vec![trees[0].clone()];
    for subset in 1_usize..1 << trees.len() {
        let lowest = 1 << subset.trailing_zeros();
        if subset == lowest {
            best.push(trees[subset.trailing_zeros() as usize].clone());
            continue;
        }
        let others = subset ^ lowest;
        let rows = graph.rows(best[lowest].set | best[others].set);
        let mut cheapest = join(graph, &best[lowest], &best[others], rows);
        let mut right = (others - 1) & others;
        while right != 0 {
            let candidate = join(graph, &best[subset ^ right], &best[right], rows);
            if candidate.cost < cheapest.cost {
                cheapest = candidate;
            }
            right = (right - 1) & others;
        }
        best.push(Rc::new(cheapest));
    }
    best.swap_remove(best.len() - 1)
}
