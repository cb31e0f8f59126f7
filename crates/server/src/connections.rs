//! Accepting, limiting and closing connections.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::CONNECTION;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use crate::app::App;
use crate::{Models, Outlets, Service, routes};

/// At shutdown, a connection stays open this long for a request that is already on its way.
const GRACE: Duration = Duration::from_millis(500);
/// Refusals in hand at a time. Beyond them, clients wait in the system's queue.
const REFUSALS: usize = 256;
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// A service with a socket.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    address: SocketAddr,
    router: Router,
    app: Arc<App>,
}

impl Server {
    /// Takes the address, which must be a loopback one unless there is a token. If the model has a file, SIGHUP
    /// has that read again from now on.
    pub fn bind(address: SocketAddr, service: Service<impl Into<Models>>) -> io::Result<Self> {
        Self::bind_with(address, service, Outlets::default())
    }

    /// The same, with a broker to publish to or an operator to tell.
    pub fn bind_with(
        address: SocketAddr,
        service: Service<impl Into<Models>>,
        outlets: Outlets,
    ) -> io::Result<Self> {
        crate::check_access(address, service.token.as_deref()).map_err(io::Error::other)?;
        // A request that waits for the disk gives up its worker, and is bounded by the connections alone.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .max_blocking_threads(service.limits.connections + 1)
            .build()?;
        let busy = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        };
        let listener = runtime.block_on(TcpListener::bind(address)).map_err(busy)?;
        let app = App::start(service, &outlets)?;
        if let Some((mailbox, broker)) = app.mailbox.as_ref().zip(outlets.broker) {
            mailbox.start(broker, &app, outlets.note);
        }
        #[cfg(unix)]
        if app.models.has_file() {
            let mut hangups = runtime.block_on(async { signal(SignalKind::hangup()) })?;
            let app = app.clone();
            runtime.spawn(async move {
                while hangups.recv().await.is_some() {
                    tokio::task::block_in_place(|| app.models.reload(true));
                }
            });
        }
        Ok(Self {
            address: listener.local_addr()?,
            runtime,
            listener,
            router: routes::router(app.clone()),
            app,
        })
    }

    /// Makes scans of the packets that receivers hear of a `device`, and tracks it under a `name`.
    pub fn follow(&self, device: &str, name: Option<&str>) -> io::Result<()> {
        self.app
            .follow(device, name, false)
            .map(drop)
            .map_err(|failure| io::Error::other(failure.message))
    }

    /// The address, with the port that the system chose if it was 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until Ctrl-C or SIGTERM.
    pub fn run_until_signal(self) {
        self.run_until(async {
            #[cfg(unix)]
            if let Ok(mut terminate) = signal(SignalKind::terminate()) {
                return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
            }
            tokio::signal::ctrl_c().await.ok();
        });
    }

    /// Serves until `stop` is ready, then answers the requests in hand.
    pub fn run_until(self, stop: impl Future<Output = ()>) {
        let Self { runtime, listener, router, app, .. } = self;
        let limits = app.limits;
        let (stopping, stopped) = watch::channel(false);
        let [slots, sockets] =
            [0, REFUSALS].map(|more| Arc::new(Semaphore::new(limits.connections + more)));
        let accept = async || {
            let socket = sockets.clone().acquire_owned().await.map_err(io::Error::other)?;
            let (stream, _) = listener.accept().await?;
            let slot = slots.clone().try_acquire_owned();
            let router = router.clone();
            let stopped = stopped.clone();
            tokio::spawn(async move {
                match &slot {
                    Ok(_) => serve(stream, router, limits.patience, stopped).await,
                    Err(_) => drop(timeout(GRACE, refuse(stream)).await),
                }
                drop((slot, socket));
            });
            io::Result::Ok(())
        };
        runtime.block_on(async {
            let mut stop = std::pin::pin!(stop);
            loop {
                tokio::select! {
                    () = &mut stop => break,
                    // Out of file descriptors, most likely; some will come back.
                    accepted = accept() => if accepted.is_err() { sleep(Duration::from_millis(20)).await },
                }
            }
            // The system has already told these clients that they are connected.
            for _ in 0..limits.connections {
                let Ok(Ok(())) = timeout(Duration::from_millis(1), accept()).await else { break };
            }
        });
        drop(listener);
        runtime.block_on(async {
            stopping.send_replace(true);
            slots.acquire_many(limits.connections as u32).await.map(drop).ok();
        });
    }
}

async fn refuse(mut stream: TcpStream) -> io::Result<()> {
    stream.write_all(BUSY).await?;
    stream.shutdown().await?;
    // Closing with a request unread would reset the connection, and lose the answer.
    while stream.read(&mut [0; 4096]).await? > 0 {}
    Ok(())
}

async fn serve(
    stream: TcpStream,
    router: Router,
    patience: Duration,
    mut stopped: watch::Receiver<bool>,
) {
    stream.set_nodelay(true).ok();
    let router = TowerToHyperService::new(router);
    let is_stopped = stopped.clone();
    let (is_busy, mut busy) = watch::channel(false);
    let service = service_fn(|request| {
        let answer = router.call(request);
        let is_stopped = is_stopped.clone();
        let is_busy = &is_busy;
        async move {
            is_busy.send_replace(true);
            let mut response = answer.await?;
            is_busy.send_replace(false);
            if *is_stopped.borrow() {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, std::convert::Infallible>(response)
        }
    });
    let mut builder = http1::Builder::new();
    // Answers are small, so one buffer and one write beat a vectored write.
    builder
        .writev(false)
        .half_close(true)
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(64 << 10);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    // Nothing else limits a client that never reads its answer.
    let mut stalled = std::pin::pin!(async {
        while timeout(3 * patience, busy.changed()).await.is_ok() || *busy.borrow() {}
    });
    let closing = async {
        stopped.wait_for(|&stopped| stopped).await.map(drop).ok();
        sleep(GRACE).await;
    };
    tokio::select! {
        _ = &mut connection => return,
        () = &mut stalled => return,
        () = closing => connection.as_mut().graceful_shutdown(),
    }
    tokio::select! { _ = connection => {}, () = stalled => {} }
}
