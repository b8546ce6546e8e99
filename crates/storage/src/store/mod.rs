//! Where tables are kept, and how changes to them are committed.
//!
//! Everything that a reader sees is immutable: a [`Catalog`] of tables, each a list of segments.
//! A [`Transaction`] locks the tables that it changes, builds new versions of them, and commits by
//! publishing the next catalog. With a data folder, what differs between the two catalogs is first
//! saved in one atomic write. Segment files are on disk before that, and are removed when the last
//! version that uses them is gone.

mod blob;
mod compactor;
mod folder;
mod keeper;
mod locks;
mod records;
mod scratch;
#[cfg(test)]
mod tests;
mod transaction;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_memory::Pool;
use porpoise_types::{Collation, Result};

pub(crate) use blob::{Blob, Blobs, Checked, Lifetime};
use compactor::Compactor;
pub use folder::Faults;
use folder::Folder;
use keeper::Keeper;
use locks::Locks;
pub use locks::{LockMode, Patience};
pub use transaction::{Mark, Transaction};

use crate::catalog::Catalog;
use crate::table::{Cache, Limits};

/// The database that a new store has.
pub const FIRST_DATABASE: &str = "main";

#[derive(Clone)]
pub struct StoreOptions {
    /// Without one, tables last as long as the store.
    pub folder: Option<PathBuf>,
    pub temp_dir: PathBuf,
    pub memory: Pool,
    pub limits: Limits,
    pub faults: Faults,
}

/// Dropping it finishes the compaction that its writes have made due.
pub struct Store {
    compactor: Compactor,
    versions: Arc<Versions>,
    locks: Locks,
}

/// What segments are made and read with.
pub(crate) struct Workshop {
    pub blobs: Arc<Blobs>,
    pub cache: Arc<Cache>,
    pub memory: Pool,
    pub limits: Limits,
}

/// The succession of catalogs.
struct Versions {
    latest: Mutex<Arc<Catalog>>,
    /// Held for the length of a commit.
    keeper: Mutex<Option<Keeper>>,
}

impl Store {
    pub fn open(options: StoreOptions) -> Result<Store> {
        let open = |path| Folder::open(path, options.faults.clone()).map(Arc::new);
        let folder = options.folder.clone().map(open).transpose()?;
        let workshop = Arc::new(Workshop {
            blobs: Blobs::new(folder.clone(), &options),
            cache: Cache::new(&options.memory),
            memory: options.memory.child("a write to a table"),
            limits: options.limits,
        });
        let mut fresh = Catalog::default();
        fresh.put_schema(FIRST_DATABASE, Some(Collation::DEFAULT));
        let (keeper, catalog) = match folder {
            Some(folder) => {
                let (keeper, catalog) = Keeper::open(folder, &workshop, &fresh)?;
                (Some(keeper), catalog)
            }
            None => (None, fresh),
        };
        let versions = Arc::new(Versions {
            latest: Mutex::new(Arc::new(catalog)),
            keeper: Mutex::new(keeper),
        });
        Ok(Store {
            compactor: Compactor::new(versions.clone(), workshop),
            versions,
            locks: Locks::default(),
        })
    }

    /// Everything that has been committed.
    pub fn latest(&self) -> Arc<Catalog> {
        self.versions.latest()
    }

    pub(crate) fn workshop(&self) -> &Arc<Workshop> {
        self.compactor.workshop()
    }
}

impl Versions {
    fn latest(&self) -> Arc<Catalog> {
        self.latest.lock().clone()
    }

    /// Makes what `change` does to the latest catalog durable and then visible, or neither.
    fn commit(&self, change: impl FnOnce(&mut Catalog) -> Result<()>) -> Result<()> {
        let mut keeper = self.keeper.lock();
        let before = self.latest();
        let mut after = Catalog::clone(&before);
        change(&mut after)?;
        let after = Arc::new(after);
        if let Some(keeper) = &mut *keeper {
            keeper.save(&before, &after)?;
        }
        *self.latest.lock() = after;
        // Letting go of `before` may remove files, which the next commit need not wait for.
        drop(keeper);
        Ok(())
    }
}
