//! `FileSystemWatcher`.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::VecDeque,
    ffi::OsStr,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use rustc_hash::FxHashMap;

use super::interfaces::AWAITABLE;
use crate::{
    functions, native_class,
    reactor::{
        Direction, Instant,
        files::{Change, FileWatch},
    },
    runtime::{self, Awaitable, Awaited, Completion, Enlistment, Scope, Target, Wait, errors},
    zend::{
        Array, Call, ClassBuilder, ClassSlot, Handle, Native, Object, Result, Sequence, Text, Value, engine, exception,
    },
};

static EVENT: ClassSlot = ClassSlot::new();

struct Settings {
    path: Text,
    coalesces: bool,
    debounce: Duration,
    longest_hold: Duration,
    /// Without dots. Empty means all.
    extensions: Vec<Vec<u8>>,
    _membership: Enlistment,
}

impl Settings {
    fn cares_about(&self, change: &Change) -> bool {
        let Some(name) = change.name.as_ref().filter(|_| !self.extensions.is_empty()) else { return true };
        let leaf = name.file_name().unwrap_or_default().as_bytes();
        let extension = leaf.iter().rposition(|&byte| byte == b'.').map(|dot| &leaf[dot + 1..]);
        extension.is_some_and(|extension| self.extensions.iter().any(|wanted| wanted.eq_ignore_ascii_case(extension)))
    }
}

/// Changes that have been read and not yet delivered.
#[derive(Default)]
struct Backlog {
    changes: VecDeque<Change>,
    delivered: usize,
    /// For merging: where each name stands, counted from the very first change.
    places: FxHashMap<Option<PathBuf>, usize>,
    /// When the burst that is being debounced began, and its latest change.
    burst: Option<(Instant, Instant)>,
}

impl Backlog {
    fn add(&mut self, mut change: Change, settings: &Settings) {
        let debounces = !settings.debounce.is_zero();
        if debounces {
            let now = Instant::now();
            (change.name, self.burst) = (None, Some((self.burst.map_or(now, |(start, _)| start), now)));
        }
        if let Some(earlier) = self.places.get(&change.name).map(|place| &mut self.changes[place - self.delivered]) {
            (earlier.renamed, earlier.changed) = (earlier.renamed | change.renamed, earlier.changed | change.changed);
            return;
        }
        if debounces || settings.coalesces {
            self.places.insert(change.name.clone(), self.delivered + self.changes.len());
        }
        self.changes.push_back(change);
    }

    /// The next change, or else when one will be due.
    fn take(&mut self, settings: &Settings) -> std::result::Result<Change, Option<Instant>> {
        let due = self.burst.map(|(start, latest)| match settings.longest_hold {
            Duration::ZERO => latest + settings.debounce,
            hold => (latest + settings.debounce).min(start + hold),
        });
        let change =
            due.is_none_or(|due| due <= Instant::now()).then(|| self.changes.pop_front()).flatten().ok_or(due)?;
        self.places.remove(&change.name);
        (self.delivered, self.burst) = (self.delivered + 1, None);
        Ok(change)
    }
}

#[derive(Default)]
pub struct Watcher {
    settings: OnceCell<Settings>,
    /// `None` once closed.
    watch: RefCell<Option<FileWatch>>,
    backlog: RefCell<Backlog>,
    /// Settles on closing.
    completion: Completion,
}

impl Native for Watcher {
    native_class!();
}

impl Awaitable for Watcher {
    fn completion(&self) -> &Completion {
        &self.completion
    }

    fn on_scope_cancelled(this: &Handle<Self>) {
        this.close();
    }
}

impl Sequence for Watcher {
    const NOUN: &'static str = "FileSystemWatcher";

    fn next(this: &Handle<Self>, position: &Cell<u64>) -> Result<Option<(Value, Value)>> {
        let Some(settings) = this.settings.get() else { return Ok(None) };
        runtime::checkpoint()?;
        loop {
            this.collect().map_err(|error| failure(&settings.path, &error))?;
            let next = this.backlog.borrow_mut().take(settings);
            let fd = this.watch.borrow().as_ref().map(FileWatch::fd);
            match (next, fd) {
                (Ok(change), _) => {
                    return Ok(Some((
                        (position.replace(position.get() + 1) as i64).into(),
                        event(settings, change)?.into(),
                    )));
                }
                (Err(_), None) => return Ok(None),
                (Err(due), Some(fd)) => {
                    let wait = Wait::new()?;
                    Target::of(this.as_object())?.arm(&wait, Awaited::object(this.as_object()), 0);
                    wait.on_descriptor(fd, Direction::Read, false)?;
                    wait.until(due);
                    wait.park()?;
                }
            }
        }
    }
}

impl Watcher {
    fn collect(&self) -> io::Result<()> {
        let (mut watch, mut backlog) = (self.watch.borrow_mut(), self.backlog.borrow_mut());
        let Some((watch, settings)) = watch.as_mut().zip(self.settings.get()) else { return Ok(()) };
        // While there is a backlog the kernel keeps the rest, within its own limit.
        if backlog.changes.is_empty() || backlog.burst.is_some() || self.completion.is_settled() {
            watch.read(|change| _ = settings.cares_about(&change).then(|| backlog.add(change, settings)))?;
        }
        Ok(())
    }

    /// Changes from before the close are still delivered.
    fn close(&self) {
        self.completion.settle(Ok(Value::NULL));
        // The only failure is running out of watches for new folders, which no longer matters.
        _ = self.collect();
        self.backlog.borrow_mut().burst = None;
        self.watch.take();
    }
}

fn event(settings: &Settings, change: Change) -> Result<Object> {
    let name = change.name.map(|name| Text::new(name.as_os_str().as_bytes()));
    let (renamed, changed) = (change.renamed.into(), change.changed.into());
    EVENT.get().record([
        ("path", settings.path.clone().into()),
        ("filename", name.into()),
        ("renamed", renamed),
        ("changed", changed),
    ])
}

fn failure(path: &Text, error: &io::Error) -> Object {
    let limit = match error.raw_os_error() {
        Some(libc::ENOSPC) => "; raise the sysctl fs.inotify.max_user_watches",
        Some(libc::EMFILE) => "; raise the sysctl fs.inotify.max_user_instances or the limit on open files",
        _ => "",
    };
    errors::new(&errors::INPUT_OUTPUT, format!("Cannot watch {path}: {error}{limit}"))
}

pub fn register() {
    let properties = [("string", "path"), ("?string", "filename"), ("bool", "renamed"), ("bool", "changed")];
    ClassBuilder::new("Async\\FileSystemEvent")
        .flags(crate::zend::sys::ZEND_ACC_READONLY_CLASS)
        .record(&properties, &EVENT);
    let methods = functions! {
        "__construct(string $path, bool $recursive = false, bool $coalesce = true, int $debounceMs = 0, \
         int $maxHoldMs = 0, array $extensions = [])" => construct,
        "close(): void" => |call| {
            call.this::<Watcher>().close();
            Ok(())
        },
        "isClosed(): bool" => |call| Ok(call.this::<Watcher>().completion.is_settled()),
        "getIterator(): Iterator" => Call::this_iterator,
    };
    let interfaces = [AWAITABLE.get()];
    ClassBuilder::new("Async\\FileSystemWatcher")
        .implements(&interfaces)
        .methods(methods)
        .native::<Watcher>()
        .iterable::<Watcher>();
    runtime::register_awaitable::<Watcher>();
}

fn construct(call: &Call) -> Result<()> {
    let (this, path, is_recursive, coalesces) =
        (call.this::<Watcher>(), call.get::<Text>(0)?, call.get_or(1, false)?, call.get_or(2, true)?);
    let (debounce, longest_hold, extensions) =
        (call.milliseconds(3)?, call.milliseconds(4)?, call.get_or(5, Array::default())?);
    let bare = |(_, extension): (_, &Value)| extension.as_text().map(|text| text.as_bytes().trim_prefix(b".").to_vec());
    let extensions = extensions
        .iter()
        .map(bare)
        .collect::<Option<_>>()
        .ok_or_else(|| call.wrong_value(5, "must contain only strings"))?;
    if path.as_bytes().contains(&0) {
        return Err(call.wrong_value(0, "must not contain any null bytes"));
    }
    if !engine::is_within_open_basedir(&path) {
        exception::check()?;
        return Err(failure(&path, &io::Error::other("it is outside open_basedir")));
    }
    let watch = FileWatch::new(Path::new(OsStr::from_bytes(path.as_bytes())), is_recursive)
        .map_err(|error| failure(&path, &error))?;
    let _membership = Scope::current()?.enlist(this.as_object());
    let settings = Settings { path, coalesces, debounce, longest_hold, extensions, _membership };
    this.settings.set(settings).map_err(|_| super::constructed_twice())?;
    this.watch.replace(Some(watch));
    Ok(())
}
