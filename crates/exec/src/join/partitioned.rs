//! Joining partition by partition, when the build side does not fit in memory.
//!
//! A partition that is still too large is cut again. Where that stops helping, because one key
//! holds most of the rows, its build side is taken a slice at a time, and its probe side is read
//! once for each slice.

use std::sync::Arc;

use porpoise_memory::{Mutex, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::built::last_columns;
use super::matcher::Matcher;
use super::{Built, JoinSpec};
use crate::pipeline::{Chunks, Feed, at_most};
use crate::spill::{Kept, Partitioner, Partitions, Stash, pieces};

/// A feed with a morsel for each partition. The first column of both sides' pieces is the hash.
pub fn join_partitions(
    spec: Arc<JoinSpec>,
    stash: Arc<Stash>,
    partitioner: Partitioner,
    [build, probe]: [Partitions; 2],
) -> Feed {
    let tasks: Vec<Mutex<Option<Task>>> = Task::pair(build, probe, partitioner)
        .map(|task| Mutex::new(Some(task)))
        .collect();
    Feed::generated(tasks.len(), spec.sizes.chunk_rows, move |morsel| Worker {
        spec: spec.clone(),
        stash: stash.clone(),
        tasks: Vec::from_iter(tasks[morsel].lock().take()),
        passes: None,
    })
}

struct Task {
    build: Vec<Kept>,
    probe: Vec<Kept>,
    /// What made it, or `None` if cutting it further is hopeless.
    partitioner: Option<Partitioner>,
}

impl Task {
    fn pair(
        build: Partitions,
        probe: Partitions,
        partitioner: Partitioner,
    ) -> impl Iterator<Item = Task> {
        let total: usize = build.0.iter().map(|part| pieces::count_rows(part)).sum();
        build.0.into_iter().zip(probe.0).map(move |(build, probe)| {
            let shrank = pieces::count_rows(&build) * 10 <= total * 9;
            Task {
                build,
                probe,
                partitioner: shrank.then_some(partitioner),
            }
        })
    }
}

struct Worker {
    spec: Arc<JoinSpec>,
    stash: Arc<Stash>,
    tasks: Vec<Task>,
    passes: Option<Passes>,
}

impl Iterator for Worker {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        let chunk = self
            .passes
            .as_mut()
            .and_then(|passes| passes.next().transpose());
        chunk.or_else(|| {
            self.passes = None;
            let task = self.tasks.pop()?;
            Some(self.start(task).map(|()| Chunk::default()))
        })
    }
}

impl Worker {
    fn start(
        &mut self,
        Task {
            build,
            probe,
            partitioner,
        }: Task,
    ) -> Result<()> {
        let (spec, stash) = (&self.spec, &self.stash);
        if (build.is_empty() && spec.needs_build_rows())
            || (probe.is_empty() && !spec.marks_build())
        {
            return Ok(());
        }
        let budget = spec.sizes.work_bytes;
        let parts = pieces::flat_bytes(&build).div_ceil(budget);
        if let Some(finer) = partitioner
            .filter(|_| parts > 1)
            .and_then(|it| it.refine(2 * parts))
        {
            let [build, probe] =
                [build, probe].map(|side| finer.split_all(side, stash, budget / 2));
            self.tasks.extend(Task::pair(build?, probe?, finer));
            return Ok(());
        }

        let mut slices = pieces::batches(build, budget);
        slices.resize_with(slices.len().max(1), Vec::new);
        let carried = if slices.len() > 1 && spec.marks_probe() {
            pieces::count_rows(&probe)
        } else {
            0
        };
        self.passes = Some(Passes {
            spec: spec.clone(),
            stash: stash.clone(),
            slices: slices.into_iter(),
            probe,
            _memory: stash.pool().reserve(carried)?,
            marks: vec![0; carried],
            phase: Phase::Idle,
        });
        Ok(())
    }
}

/// One partition, as a pass over its probe side for each slice of its build side.
struct Passes {
    spec: Arc<JoinSpec>,
    stash: Arc<Stash>,
    slices: std::vec::IntoIter<Vec<Kept>>,
    probe: Vec<Kept>,
    /// The probe rows' marks from earlier passes. Empty if none are needed.
    marks: Vec<u8>,
    _memory: Reservation,
    phase: Phase,
}

enum Phase {
    Idle,
    /// With the number of probe rows before the matcher's chunk.
    Probing(Box<Matcher>, Chunks, usize),
    Tail(Chunks),
}

impl Passes {
    fn next(&mut self) -> Result<Option<Chunk>> {
        match &mut self.phase {
            Phase::Idle => match self.slices.next() {
                Some(slice) => self.phase = self.begin_pass(slice)?,
                None => return Ok(None),
            },
            Phase::Probing(matcher, ..) if !matcher.is_done() => return matcher.step().map(Some),
            Phase::Probing(matcher, chunks, offset) => {
                let carried = self.marks.iter_mut().skip(*offset);
                carried
                    .zip(&matcher.marks)
                    .for_each(|(carried, &mark)| *carried = mark);
                *offset += matcher.marks.len();
                match chunks.next().transpose()? {
                    Some(chunk) => {
                        matcher.start(last_columns(&chunk, chunk.columns().len() - 1))?;
                        let marks = matcher
                            .marks
                            .iter_mut()
                            .zip(self.marks.iter().skip(*offset));
                        marks.for_each(|(mark, &carried)| *mark = carried.max(*mark));
                    }
                    None => {
                        self.phase =
                            Phase::Tail(Box::new(matcher.built.clone().tail(0..usize::MAX)))
                    }
                }
            }
            Phase::Tail(chunks) => match chunks.next() {
                Some(chunk) => return chunk.map(Some),
                None => self.phase = Phase::Idle,
            },
        }
        Ok(Some(Chunk::default()))
    }

    fn begin_pass(&mut self, slice: Vec<Kept>) -> Result<Phase> {
        let memory = self.stash.pool().reserve(Built::cost_of(&slice))?;
        let built = Built::new(self.spec.clone(), slice, memory, false)?;
        let is_last = self.slices.len() == 0;
        let probe = if is_last {
            std::mem::take(&mut self.probe)
        } else {
            self.probe.clone()
        };
        let chunks = at_most(self.spec.sizes.chunk_rows, pieces::replay(probe));
        Ok(Phase::Probing(
            Box::new(Matcher::new(Arc::new(built), is_last)),
            chunks,
            0,
        ))
    }
}
