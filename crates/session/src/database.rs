//! What all sessions share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{env, fs, thread};

use parking_lot::RwLock;
use porpoise_exec::{Engine, EngineOptions};
use porpoise_memory::Growth;
use porpoise_storage::catalog::Catalog;
use porpoise_storage::files::{FileAccess, Files};
use porpoise_types::{Code, Collation, Error, Result};
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Session;

/// The database that exists from the start, and in which a session begins.
pub(crate) const FIRST_DATABASE: &str = "main";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Created if it is missing. Tables are not stored in it yet.
    pub data_dir: Option<PathBuf>,
    /// In bytes. By default, 80% of what the machine or the cgroup allows.
    pub memory_limit: Option<usize>,
    /// By default, as many as can run at once.
    pub threads: Option<usize>,
    /// Where operators spill. Created if it is missing; by default the system's.
    pub temp_dir: Option<PathBuf>,
    pub growth: Growth,
    pub files: FileAccess,
}

/// A handle on a set of databases and the engine that queries them. Cheap to clone.
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    catalog: RwLock<Catalog>,
    engine: Engine,
    files: Files,
    sessions_started: AtomicU32,
    /// Set while the user, who named a data folder, has yet to hear that it stays empty.
    owes_durability_warning: AtomicBool,
}

impl Database {
    pub fn open(options: Options) -> Result<Database> {
        create_folder(options.data_dir.as_deref(), "--data")?;
        create_folder(options.temp_dir.as_deref(), "--temp-dir")?;
        let temp_dir = options.temp_dir.unwrap_or_else(env::temp_dir);
        let engine = Engine::new(EngineOptions {
            threads: options.threads.unwrap_or_else(default_threads),
            memory_limit: options.memory_limit.unwrap_or_else(default_memory_limit),
            growth: options.growth,
            temp_dir: temp_dir.clone(),
            stress: env::var_os("PORPOISE_STRESS").is_some_and(|value| value == "1"),
        })?;
        let files = Files::new(options.files, &engine, &temp_dir)?;
        let mut catalog = Catalog::default();
        catalog.create_schema(FIRST_DATABASE, Collation::DEFAULT)?;
        Ok(Database(Arc::new(Shared {
            catalog: RwLock::new(catalog),
            engine,
            files,
            sessions_started: AtomicU32::new(0),
            owes_durability_warning: options.data_dir.is_some().into(),
        })))
    }

    /// A new session, which starts in the database `main`.
    pub fn session(&self) -> Session {
        let earlier = self.0.sessions_started.fetch_add(1, Ordering::Relaxed);
        Session::new(self.clone(), earlier.wrapping_add(1))
    }

    pub(crate) fn catalog(&self) -> &RwLock<Catalog> {
        &self.0.catalog
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub(crate) fn files(&self) -> &Files {
        &self.0.files
    }

    /// Says, once, that tables do not reach the data folder.
    pub(crate) fn take_durability_warning(&self) -> Option<Error> {
        let message = "Tables are not stored in the data folder yet: they live in memory, and \
                       are lost when Porpoise exits";
        let owed = &self.0.owes_durability_warning;
        owed.swap(false, Ordering::Relaxed)
            .then(|| Error::new(Code::NOT_SUPPORTED, message))
    }
}

fn create_folder(path: Option<&Path>, setting: &str) -> Result<()> {
    let Some(path) = path else {
        return Ok(());
    };
    fs::create_dir_all(path).map_err(|cause| {
        let message = format!(
            "Can't create folder '{}' for {setting}: {cause}",
            path.display()
        );
        Error::new(Code::CANT_CREATE_FILE, message)
    })
}

fn default_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

pub fn default_memory_limit() -> usize {
    let share = allowed_memory().and_then(|bytes| usize::try_from(bytes / 5 * 4).ok());
    share.unwrap_or(usize::MAX)
}

/// The machine's memory or the limit of this process's cgroup, whichever is less.
fn allowed_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_this = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing());
    let cgroup = system.process(pid).and_then(Process::cgroup_limits);
    let limits = [
        cgroup.map_or(0, |limits| limits.total_memory),
        system.total_memory(),
    ];
    limits.into_iter().filter(|&bytes| bytes > 0).min()
}
