//! PHP streams, and the tables of operations behind them.

use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_int, c_void},
    mem::ManuallyDrop,
    os::fd::RawFd,
    ptr::{self, NonNull},
    time::Duration,
};

use super::{Frame, PhpThread, Result, Text, Value, exception, patch, sys};

pub type ReadOp = unsafe extern "C" fn(*mut sys::php_stream, *mut c_char, usize) -> isize;
pub type WriteOp = unsafe extern "C" fn(*mut sys::php_stream, *const c_char, usize) -> isize;
pub type CloseOp = unsafe extern "C" fn(*mut sys::php_stream, c_int) -> c_int;
pub type OptionOp = unsafe extern "C" fn(*mut sys::php_stream, c_int, c_int, *mut c_void) -> c_int;

/// A stream that an operation or a resource in hand keeps alive. `hooks::streams::sharing` sees to it that this
/// also holds across a wait.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stream(NonNull<sys::php_stream>);

/// How the private data of a plain stream starts.
#[repr(C)]
struct PlainData {
    file: *mut libc::FILE,
    fd: RawFd,
}

/// A stream whose table is one of [`socket_tables`], and that is not closed.
#[derive(Clone, Copy)]
pub struct Socket(pub Stream);

impl Stream {
    /// # Safety
    /// `stream` must be live.
    pub unsafe fn from_raw(stream: *mut sys::php_stream) -> Self {
        // SAFETY: a live stream is not null.
        Self(unsafe { NonNull::new_unchecked(stream) })
    }

    /// `None` for anything but an open stream resource.
    pub fn from_value(value: &Value) -> Option<Self> {
        // SAFETY: rule 2; resources of these two types point at streams.
        unsafe {
            let resource = value.as_resource()?.as_ref();
            let is_stream = resource.type_ == sys::php_file_le_stream() || resource.type_ == sys::php_file_le_pstream();
            NonNull::new(resource.ptr.cast()).filter(|_| is_stream).map(Self)
        }
    }

    /// Fails with PHP's own `TypeError`.
    pub fn expect(value: &Value) -> Result<Self> {
        Self::from_value(value).ok_or_else(|| {
            // SAFETY: the engine only reads the value, and throws.
            unsafe {
                sys::zend_fetch_resource2_ex(
                    value.as_ptr(),
                    c"stream".as_ptr(),
                    sys::php_file_le_stream(),
                    sys::php_file_le_pstream(),
                )
            };
            exception::take_thrown()
        })
    }

    pub fn table(self) -> *const sys::php_stream_ops {
        self.with(|stream| stream.ops)
    }

    pub fn as_ptr(self) -> *mut sys::php_stream {
        self.0.as_ptr()
    }

    fn with<R>(self, work: impl FnOnce(&mut sys::php_stream) -> R) -> R {
        // SAFETY: see the type; `work` only touches fields.
        work(unsafe { &mut *self.as_ptr() })
    }

    pub fn mark_eof(self) {
        self.with(|stream| stream.set_eof(1));
    }

    pub fn is_at_eof(self) -> bool {
        self.with(|stream| u64::from(stream.eof()) != 0)
    }

    pub fn has_flag(self, flag: u32) -> bool {
        self.with(|stream| stream.flags & flag != 0)
    }

    pub fn set_flag(self, flag: u32, is_set: bool) {
        self.with(|stream| stream.flags = if is_set { stream.flags | flag } else { stream.flags & !flag });
    }

    /// How much PHP reads into its buffer at once.
    pub fn chunk_size(self) -> usize {
        self.with(|stream| stream.chunk_size)
    }

    pub fn has_buffered_input(self) -> bool {
        self.with(|stream| stream.writepos > stream.readpos)
    }

    /// Whether the running read already has bytes to return, and so must not wait for more.
    pub fn has_partial_result(self) -> bool {
        cfg_select! { php83 => self.with(|stream| stream.has_buffered_data() != 0), _ => false }
    }

    /// The free end of the read buffer, which is where PHP asks a buffered read to put its bytes.
    pub fn spare_buffer(self) -> (*mut c_char, usize) {
        self.with(|stream| {
            (stream.readbuf.wrapping_add(stream.writepos as usize).cast(), stream.readbuflen - stream.writepos as usize)
        })
    }

    /// Makes the read buffer look empty, so that any other reader has to come through the stream's operation.
    #[inline]
    pub fn hide_buffered_input(self) -> (i64, i64) {
        self.with(|stream| (std::mem::replace(&mut stream.readpos, stream.writepos), stream.writepos))
    }

    #[inline]
    pub fn reveal_buffered_input(self, (start, end): (i64, i64)) {
        self.with(|stream| {
            stream.readpos = if (stream.readpos, stream.writepos) == (end, end) { start } else { stream.readpos }
        });
    }

    pub fn take_buffered_input(self) -> Text {
        let (start, end) = self.hide_buffered_input();
        Text::new(if start < end {
            // SAFETY: that range of the buffer holds bytes.
            unsafe { std::slice::from_raw_parts((*self.as_ptr()).readbuf.add(start as usize), (end - start) as usize) }
        } else {
            &[]
        })
    }

    /// Puts bytes that were read back in front of the buffered ones.
    pub fn unread(self, bytes: &[u8]) {
        let all = [bytes, self.take_buffered_input().as_bytes()].concat();
        // SAFETY: the buffer comes from the allocator that the stream's flag names, and has room for `all`.
        unsafe {
            let stream = self.as_ptr();
            if (*stream).readbuflen < all.len() {
                (*stream).readbuf =
                    sys::true_async_reallocate((*stream).readbuf.cast(), all.len(), (*stream).is_persistent() != 0)
                        .cast();
                (*stream).readbuflen = all.len();
            }
            ptr::copy(all.as_ptr(), NonNull::new((*stream).readbuf).unwrap_or(NonNull::dangling()).as_ptr(), all.len());
            ((*stream).readpos, (*stream).writepos) = (0, all.len() as i64);
            (*stream).position -= bytes.len() as i64;
        }
    }

    /// Whether the running call was given this stream, as opposed to having one of its own.
    pub fn is_argument(self) -> bool {
        Frame::current()
            .is_some_and(|frame| frame.arguments().iter().any(|value| Self::from_value(value) == Some(self)))
    }

    /// Whether the running call has opened it from one of its arguments. A wrapper's inner stream has another path.
    pub fn is_named_by_argument(self) -> bool {
        // SAFETY: a stream keeps its path, if it has one.
        let path = self.with(|stream| unsafe { stream.orig_path.as_ref().map(|path| CStr::from_ptr(path).to_bytes()) });
        let is_path = |value: &Value| value.as_text().is_some_and(|text| Some(text.as_bytes()) == path);
        Frame::current().is_some_and(|frame| frame.arguments().iter().any(is_path))
    }

    pub fn is_plain_file(self) -> bool {
        self.with(|stream| ptr::eq(stream.wrapper, &raw const sys::php_plain_files_wrapper))
    }

    /// Whether some library has been given a `FILE` for it.
    pub fn is_lent_as_file(self) -> bool {
        self.with(|stream| !stream.stdiocast.is_null())
    }

    pub fn is_persistent(self) -> bool {
        self.with(|stream| stream.is_persistent() != 0)
    }

    pub fn resource_number(self) -> i64 {
        // SAFETY: a stream's resource is null or live.
        self.with(|stream| unsafe { stream.res.as_ref() }.map_or(0, |resource| resource.handle))
    }

    /// Holding it keeps a retired stream's memory.
    pub fn resource(self) -> Value {
        let resource = self.with(|stream| stream.res);
        let view = ManuallyDrop::new(Value::from_parts(resource as usize, sys::IS_RESOURCE | super::value::REFCOUNTED));
        if resource.is_null() { Value::NULL } else { (*view).clone() }
    }

    /// Takes from a `proc_open()` handle the pipes that `take` accepts, so that closing it leaves them alone.
    pub fn take_pipes(process: &Value, take: impl Fn(Self) -> bool) {
        #[repr(C)]
        struct Process(libc::pid_t, c_int, *mut *mut sys::zend_resource);
        // SAFETY: rule 2; that is how resources of this type start, and each of their pipes is null or counted.
        unsafe {
            let is_process =
                |resource: &&sys::zend_resource| resource.type_ == sys::zend_fetch_list_dtor_id(c"process".as_ptr());
            let resource = process.as_resource().map(|resource| resource.as_ref()).filter(is_process);
            let Some(&Process(_, count, pipes)) = resource.and_then(|resource| resource.ptr.cast::<Process>().as_ref())
            else {
                return;
            };
            for slot in (0..count as usize).map(|index| pipes.add(index)).filter(|&slot| !(*slot).is_null()) {
                let pipe =
                    ManuallyDrop::new(Value::from_parts(*slot as usize, sys::IS_RESOURCE | super::value::REFCOUNTED));
                if Self::from_value(&pipe).is_some_and(&take) {
                    *slot = ptr::null_mut();
                    drop(ManuallyDrop::into_inner(pipe));
                }
            }
        }
    }

    /// The stream of this filter resource, and whether the filter is on its input.
    pub fn filtered_by(filter: &Value) -> Option<(Self, bool)> {
        // SAFETY: rule 2; resources of this type point at filters.
        unsafe {
            let resource = filter.as_resource()?.as_ref();
            let filter = resource
                .ptr
                .cast::<sys::php_stream_filter>()
                .as_ref()
                .filter(|_| resource.type_ == sys::php_file_le_stream_filter())?;
            NonNull::new(filter.chain.as_ref()?.stream)
                .map(|stream| (Self(stream), ptr::eq(&stream.as_ref().readfilters, filter.chain)))
        }
    }

    /// The descriptor that `stream_select()` watches. With `complain`, PHP warns if there is none.
    pub fn selectable_descriptor(self, complain: bool) -> Option<RawFd> {
        let mut fd: RawFd = -1;
        let kind = (sys::PHP_STREAM_AS_FD_FOR_SELECT | sys::PHP_STREAM_CAST_INTERNAL) as c_int;
        // SAFETY: this kind of cast writes one descriptor.
        let result = unsafe { sys::_php_stream_cast(self.as_ptr(), kind, (&raw mut fd).cast(), complain.into()) };
        (result == sys::SUCCESS && fd >= 0).then_some(fd)
    }

    /// The descriptor of a plain stream, unless its I/O goes through a `FILE`.
    #[inline]
    pub fn plain_descriptor(self) -> Option<RawFd> {
        // SAFETY: the data of a plain stream starts with a `FILE` pointer and the descriptor.
        unsafe { self.with(|stream| stream.abstract_).cast::<PlainData>().as_ref() }
            .map(|data| data.fd)
            .filter(|&fd| fd >= 0)
    }

    /// Tells the context's notification callback, which is PHP code, of transferred bytes.
    pub fn report_progress(self, bytes: usize) {
        // SAFETY: the engine's `php_stream_notify_progress_increment`.
        unsafe {
            let context = (*self.as_ptr())
                .ctx
                .as_ref()
                .map_or(ptr::null_mut(), |resource| resource.ptr.cast::<sys::php_stream_context>());
            let notifier = context.as_ref().and_then(|context| context.notifier.as_mut());
            if let Some(notifier) =
                notifier.filter(|notifier| notifier.mask & sys::PHP_STREAM_NOTIFIER_PROGRESS as c_int != 0)
            {
                notifier.progress += bytes;
                let (event, severity) =
                    (sys::PHP_STREAM_NOTIFY_PROGRESS as c_int, sys::PHP_STREAM_NOTIFY_SEVERITY_INFO as c_int);
                let (done, total) = (notifier.progress, notifier.progress_max);
                sys::php_stream_notification_notify(
                    context,
                    event,
                    severity,
                    ptr::null_mut(),
                    0,
                    done,
                    total,
                    ptr::null_mut(),
                );
            }
        }
    }

    /// Keeps a persistent stream that is on its way out from being found again.
    pub fn unlist(self) {
        if self.is_persistent() {
            // SAFETY: rule 1; the engine skips an entry of no type.
            unsafe {
                let entries = patch::pointers_in::<sys::zend_resource>(&raw mut eg!(persistent_list));
                for entry in entries.filter(|&entry| (*entry).ptr == self.as_ptr().cast()) {
                    ((*entry).type_, (*entry).ptr) = (-1, ptr::null_mut());
                }
            }
        }
    }

    /// Makes the resource read as closed, but keeps the stream's memory until the resource goes. A suspended call
    /// holds the resource, so it can finish safely. With `close_now`, the descriptor is also closed at once.
    pub fn retire(self, close_now: bool) {
        let stream = self.as_ptr();
        // SAFETY: the stream is live. Once closed it gets a table that touches nothing.
        unsafe {
            let Some(resource) = (*stream).res.as_mut() else { return };
            resource.type_ = RETIRED_TYPE.get();
            self.unlist();
            sys::_php_stream_flush(stream, 1);
            if close_now && (*stream).stdiocast.is_null() {
                let ops = ptr::replace(&raw mut (*stream).ops, &*CLOSED_OPS);
                (*ops).close.map(|close| close(stream, 1));
                (*stream).abstract_ = ptr::null_mut();
                self.mark_eof();
            }
        }
    }
}

static RETIRED_TYPE: PhpThread<Cell<c_int>> = PhpThread::new(Cell::new(-1));

static CLOSED_OPS: PhpThread<sys::php_stream_ops> = {
    extern "C" fn write(_: *mut sys::php_stream, _: *const c_char, _: usize) -> isize {
        -1
    }
    extern "C" fn read(_: *mut sys::php_stream, _: *mut c_char, _: usize) -> isize {
        -1
    }
    extern "C" fn close(_: *mut sys::php_stream, _: c_int) -> c_int {
        0
    }
    PhpThread::new(sys::php_stream_ops {
        write: Some(write),
        read: Some(read),
        close: Some(close),
        flush: None,
        label: c"closed".as_ptr(),
        seek: None,
        cast: None,
        stat: None,
        set_option: None,
    })
};

/// A resource type without a name is one that `is_resource()` takes for closed.
pub fn register_retired_type(module: c_int) {
    unsafe extern "C" fn free(resource: *mut sys::zend_resource) {
        // SAFETY: only `retire` gives a resource this type, and it points at the stream.
        unsafe {
            sys::_php_stream_free(
                (*resource).ptr.cast(),
                (sys::PHP_STREAM_FREE_CLOSE | sys::PHP_STREAM_FREE_RSRC_DTOR) as c_int,
            )
        };
    }
    // SAFETY: rule 1.
    RETIRED_TYPE.set(unsafe { sys::zend_register_list_destructors_ex(Some(free), None, ptr::null(), module) });
}

impl Socket {
    fn with<R>(self, work: impl FnOnce(&mut sys::php_netstream_data_t) -> R) -> R {
        // SAFETY: the data of every socket stream starts with this struct; `work` only touches fields.
        work(unsafe { &mut *(*self.0.as_ptr()).abstract_.cast() })
    }

    /// # Safety
    /// `stream` must be live and have a socket table. `None` if it has no descriptor yet.
    pub unsafe fn from_raw(stream: *mut sys::php_stream) -> Option<Self> {
        // SAFETY: the caller vouches for the stream.
        let socket = Self(unsafe { Stream::from_raw(stream) });
        (socket.0.with(|stream| !stream.abstract_.is_null()) && socket.fd() >= 0).then_some(socket)
    }

    pub fn fd(self) -> RawFd {
        self.with(|socket| socket.socket)
    }

    pub fn is_blocking(self) -> bool {
        self.with(|socket| socket.is_blocked != Default::default())
    }

    pub fn timeout(self) -> Option<Duration> {
        self.with(|socket| duration_of(&socket.timeout))
    }

    pub fn has_default_timeout(self) -> bool {
        // SAFETY: rule 1.
        let default = unsafe { global!(file_globals.default_socket_timeout) };
        self.with(|socket| socket.timeout.tv_sec == default && socket.timeout.tv_usec == 0)
    }

    pub fn has_timed_out(self) -> bool {
        self.with(|socket| socket.timeout_event != Default::default())
    }

    pub fn set_timed_out(self, timed_out: bool) {
        self.with(|socket| socket.timeout_event = timed_out as _);
    }

    /// While TLS is on, the stream refuses to hand out its descriptor.
    pub fn is_encrypted(self) -> bool {
        // SAFETY: without a result pointer, a cast only answers whether it is possible.
        unsafe {
            let cast = (*(*self.0.as_ptr()).ops).cast;
            cast.is_some_and(|cast| {
                cast(self.0.as_ptr(), sys::PHP_STREAM_AS_FD as c_int, ptr::null_mut()) != sys::SUCCESS
            })
        }
    }

    /// Sets only what PHP believes, not what the descriptor does.
    pub fn set_blocking(self, blocking: bool) {
        self.with(|socket| socket.is_blocked = blocking as _);
    }
}

pub fn next_resource_number() -> i64 {
    // SAFETY: rule 1.
    unsafe { eg!(regular_list.nNextFreeElement) }
}

pub fn is_descriptor_blocking(fd: RawFd) -> bool {
    // SAFETY: this command takes no argument.
    unsafe { libc::fcntl(fd, libc::F_GETFL) & libc::O_NONBLOCK == 0 }
}

pub fn set_descriptor_blocking(fd: RawFd, blocking: bool) {
    // SAFETY: this request takes a pointer to an int.
    unsafe { libc::ioctl(fd, libc::FIONBIO, &c_int::from(!blocking)) };
}

/// PHP writes "no timeout" as negative seconds.
pub fn duration_of(time: &sys::timeval) -> Option<Duration> {
    let seconds = Duration::from_secs(time.tv_sec.try_into().ok()?);
    Some(seconds.saturating_add(Duration::from_micros(time.tv_usec.try_into().unwrap_or(0))))
}

/// The tables of every kind of socket stream, starting with that of plain TCP. Most are not exported, so each is
/// taken from an unconnected stream. Call inside a request.
pub fn socket_tables() -> Vec<*mut sys::php_stream_ops> {
    let mut tables = vec![(&raw const sys::php_stream_socket_ops).cast_mut()];
    // SAFETY: rule 1; each sample is closed before it is used, and its resource number is given back.
    unsafe {
        let next_resource = eg!(regular_list.nNextFreeElement);
        let samples = [c"tcp", c"udp", c"unix", c"udg"].map(|name| sys::true_async_unconnected_socket(name.as_ptr()));
        for sample in samples.into_iter().chain([sys::true_async_bare_socket()]).filter(|sample| !sample.is_null()) {
            let table = (*sample).ops.cast_mut();
            tables.extend((!tables.contains(&table)).then_some(table));
            sys::_php_stream_free(sample, sys::PHP_STREAM_FREE_CLOSE as c_int);
        }
        eg!(regular_list.nNextFreeElement) = next_resource;
    }
    tables
}

/// The table of streams whose wrapper is a PHP class.
pub fn user_table() -> *mut sys::php_stream_ops {
    (&raw const sys::php_stream_userspace_ops).cast_mut()
}
