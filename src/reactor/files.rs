//! Changes to a file or a tree of folders, through inotify. The kernel buffers them until we ask.

use std::{
    fs, io,
    os::fd::{AsRawFd, RawFd},
    path::{Path, PathBuf},
};

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Relative to the root. `None` when the kernel's queue overflowed, and anything may have changed.
    pub name: Option<PathBuf>,
    /// It appeared, went or moved.
    pub renamed: bool,
    /// Its content or attributes changed.
    pub changed: bool,
}

pub struct FileWatch {
    inotify: Inotify,
    root: PathBuf,
    is_recursive: bool,
    /// Relative to the root.
    folders: FxHashMap<WatchDescriptor, PathBuf>,
    /// The folder around a root that is a file. Editors save by putting a new file in its place.
    around: Option<WatchDescriptor>,
}

impl FileWatch {
    pub fn new(root: &Path, is_recursive: bool) -> io::Result<Self> {
        let mut watch = Self {
            inotify: Inotify::init()?,
            root: std::path::absolute(root)?,
            is_recursive,
            folders: FxHashMap::default(),
            around: None,
        };
        watch.add_tree(PathBuf::new(), |_| ())?;
        let around = watch.root.parent().filter(|_| !watch.root.is_dir());
        watch.around =
            around.and_then(|folder| watch.inotify.watches().add(folder, WatchMask::CREATE | WatchMask::MOVED_TO).ok());
        Ok(watch)
    }

    pub fn fd(&self) -> RawFd {
        self.inotify.as_raw_fd()
    }

    /// Watches `top` and, if recursive, the folders below it. Symbolic links below the root are not followed.
    fn add_tree(&mut self, top: PathBuf, mut found: impl FnMut(PathBuf)) -> io::Result<()> {
        let mask = WatchMask::ATTRIB | WatchMask::MODIFY | WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE;
        let mut pending = vec![top];
        while let Some(folder) = pending.pop() {
            let is_root = folder.as_os_str().is_empty();
            let (path, mask) = match is_root {
                true => (self.root.clone(), mask | WatchMask::DELETE_SELF | WatchMask::MOVE_SELF),
                false => (self.root.join(&folder), mask | WatchMask::DONT_FOLLOW),
            };
            match self.inotify.watches().add(&path, mask) {
                Ok(descriptor) => _ = self.folders.insert(descriptor, folder.clone()),
                // It has gone again, or is not ours to read. Running out of watches is an error.
                Err(error) if !is_root && error.raw_os_error() != Some(libc::ENOSPC) => continue,
                Err(error) => return Err(error),
            }
            for entry in self.is_recursive.then(|| fs::read_dir(&path)).into_iter().flatten().flatten().flatten() {
                let name = folder.join(entry.file_name());
                pending.extend(entry.file_type().is_ok_and(|kind| kind.is_dir()).then(|| name.clone()));
                found(name);
            }
        }
        Ok(())
    }

    /// Reports what has happened since the last call. Never blocks.
    pub fn read(&mut self, mut report: impl FnMut(Change)) -> io::Result<()> {
        let mut buffer = [0; 4096];
        loop {
            let events = match self.inotify.read_events(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(()),
                events => events?,
            };
            for event in events {
                self.handle(&event.wd, event.mask, event.name.map(Path::new), &mut report)?;
            }
        }
    }

    fn handle(
        &mut self,
        source: &WatchDescriptor,
        mask: EventMask,
        leaf: Option<&Path>,
        report: &mut impl FnMut(Change),
    ) -> io::Result<()> {
        if mask.contains(EventMask::Q_OVERFLOW) {
            report(Change { name: None, renamed: true, changed: true });
            return self.add_tree(PathBuf::new(), |_| ()).or_else(ignore_if_gone);
        }
        if self.around.as_ref() == Some(source) && leaf.map(Path::as_os_str) == self.root.file_name() {
            self.folders.drain().for_each(|(replaced, _)| _ = self.inotify.watches().remove(replaced));
            report(Change { name: leaf.map(Path::to_owned), renamed: true, changed: false });
            return self.add_tree(PathBuf::new(), |_| ()).or_else(ignore_if_gone);
        }
        if mask.contains(EventMask::IGNORED) {
            self.folders.remove(source);
        }
        let name = match (self.folders.get(source), leaf) {
            (Some(folder), Some(leaf)) => folder.join(leaf),
            (Some(folder), None) if folder.as_os_str().is_empty() => self.root.file_name().unwrap_or_default().into(),
            _ => return Ok(()),
        };
        let changed = mask.intersects(EventMask::ATTRIB | EventMask::MODIFY);
        report(Change { name: Some(name.clone()), renamed: !changed, changed });
        if self.is_recursive && mask.contains(EventMask::ISDIR) && leaf.is_some() {
            if mask.contains(EventMask::MOVED_FROM) {
                for (descriptor, _) in self.folders.extract_if(|_, folder| folder.starts_with(&name)) {
                    _ = self.inotify.watches().remove(descriptor);
                }
            } else if mask.intersects(EventMask::CREATE | EventMask::MOVED_TO) {
                // What is in it already came too early for an event.
                self.add_tree(name, |name| report(Change { name: Some(name), renamed: true, changed: false }))?;
            }
        }
        Ok(())
    }
}

fn ignore_if_gone(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
}
