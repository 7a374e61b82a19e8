//! A fixed number of threads that run all analyses and requests.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use tower_lsp_server::gen_lsp_types::Uri;

const WORKER_COUNT: usize = 5;

/// The jobs of a group share a limit on workers, which leaves workers free for other files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum JobGroup {
    /// Incremental updates. They are short, and a file has at most one at a time.
    Update,
    SmallAnalysis,
    LargeAnalysis,
    /// The requests about one file, or with `None`, about all files.
    Requests(Option<Uri>),
    /// Jobs that wait for an external process.
    Tools,
}

impl JobGroup {
    fn get_max_workers(&self) -> usize {
        match self {
            Self::Update => WORKER_COUNT,
            Self::SmallAnalysis | Self::LargeAnalysis | Self::Tools => 2,
            Self::Requests(_) => 3,
        }
    }
}

struct Job {
    group: JobGroup,
    work: Box<dyn FnOnce() + Send>,
}

#[derive(Default)]
struct GroupState {
    /// How many jobs are running or ready.
    admitted_count: usize,
    waiting: VecDeque<Job>,
}

#[derive(Default)]
struct PoolState {
    /// Jobs that lack only a worker.
    ready: VecDeque<Job>,
    groups: HashMap<JobGroup, GroupState>,
    /// A stack, so that a keystroke runs on the thread whose caches are warm.
    idle_workers: Vec<Sender<Job>>,
}

impl PoolState {
    /// Hands the ready jobs to idle workers.
    fn dispatch(&mut self) {
        while !self.ready.is_empty()
            && let Some(worker) = self.idle_workers.pop()
        {
            self.ready.pop_front().map(|job| worker.send(job));
        }
    }

    fn finish_job(&mut self, group: &JobGroup) {
        let Some(state) = self.groups.get_mut(group) else { return };
        match state.waiting.pop_front() {
            Some(job) => self.ready.push_back(job),
            None if state.admitted_count > 1 => state.admitted_count -= 1,
            None => drop(self.groups.remove(group)),
        }
    }
}

/// Clones share the threads, which run until the process exits.
#[derive(Clone)]
pub struct WorkerPool(Arc<Mutex<PoolState>>);

impl WorkerPool {
    pub fn start() -> Self {
        let pool = Self(Arc::default());
        for _ in 0..WORKER_COUNT {
            let (worker, jobs) = mpsc::channel::<Job>();
            pool.lock().idle_workers.push(worker.clone());
            let pool = pool.clone();
            thread::spawn(move || {
                for Job { group, work } in jobs {
                    catch_unwind(AssertUnwindSafe(work)).ok();
                    let mut state = pool.lock();
                    state.finish_job(&group);
                    state.idle_workers.push(worker.clone());
                    state.dispatch();
                }
            });
        }
        pool
    }

    /// The jobs of one `group` start in the order of submission.
    pub fn submit(&self, group: JobGroup, work: impl FnOnce() + Send + 'static) {
        let mut state = self.lock();
        let group_state = state.groups.entry(group.clone()).or_default();
        let job = Job { group, work: Box::new(work) };
        if group_state.admitted_count >= job.group.get_max_workers() {
            return group_state.waiting.push_back(job);
        }
        group_state.admitted_count += 1;
        state.ready.push_back(job);
        state.dispatch();
    }

    /// Runs `work` once on each worker that is idle.
    pub fn broadcast(&self, work: fn()) {
        let mut state = self.lock();
        for worker in std::mem::take(&mut state.idle_workers) {
            state.groups.entry(JobGroup::Update).or_default().admitted_count += 1;
            worker.send(Job { group: JobGroup::Update, work: Box::new(work) }).ok();
        }
    }

    fn lock(&self) -> MutexGuard<'_, PoolState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::time::Duration;

    use super::*;

    /// Only so that a defect fails a test instead of hanging it.
    const TIMEOUT: Duration = Duration::from_secs(120);

    #[test]
    fn saturated_groups_leave_a_worker_for_other_jobs() {
        let requests = JobGroup::Requests(Some("untitled:a".into()));
        for groups in [vec![JobGroup::SmallAnalysis, JobGroup::LargeAnalysis], vec![requests]] {
            let (pool, gate) = (WorkerPool::start(), Arc::new(RwLock::new(())));
            let (sender, finished) = mpsc::channel();
            let closed_gate = gate.write();
            for group in groups.into_iter().cycle().take(100) {
                let (gate, sender) = (gate.clone(), sender.clone());
                pool.submit(group, move || {
                    drop(gate.read());
                    sender.send("blocked").unwrap();
                });
            }
            pool.submit(JobGroup::Requests(None), move || sender.send("other").unwrap());
            assert_eq!(finished.recv_timeout(TIMEOUT), Ok("other"));
            drop(closed_gate);
            (0..100).for_each(|_| assert_eq!(finished.recv_timeout(TIMEOUT), Ok("blocked")));
        }
    }

    #[test]
    fn workers_survive_panics() {
        let (pool, (sender, finished)) = (WorkerPool::start(), mpsc::channel());
        (0..2 * WORKER_COUNT).for_each(|_| pool.submit(JobGroup::Update, || panic!("a defect")));
        pool.submit(JobGroup::Update, move || sender.send(()).unwrap());
        assert_eq!(finished.recv_timeout(TIMEOUT), Ok(()));
    }
}
