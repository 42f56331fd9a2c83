//! The game under the control of GDB or an editor.

use super::RunningGame;
use crate::inspector::Break;
use crate::remote::{HostRequest, Server};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

pub(crate) type SharedServer = Rc<RefCell<dyn Server>>;

pub(in crate::desktop) struct Serving {
    server: SharedServer,
    last_request: HostRequest,
}

impl Serving {
    pub fn new(server: SharedServer) -> Self {
        Self { server, last_request: HostRequest::Hold }
    }
}

impl RunningGame {
    /// Gives the server its turn, and returns whether the window is to close.
    pub fn serve(&mut self) -> bool {
        let Some(Serving { server, last_request }) = &mut self.serving else { return false };
        let mut server = server.borrow_mut();
        if self.is_paused && *last_request == HostRequest::Play {
            server.played(&self.inspector, Some(Break::Stop("paused in the window".into())));
        }
        let has_changed = server.poll(&mut self.inspector, Duration::ZERO);
        let request = server.request();
        let is_new = std::mem::replace(last_request, request) != request;
        if is_new || request != HostRequest::Nothing {
            self.is_paused = request == HostRequest::Hold;
        }
        self.history += u64::from(has_changed);
        self.revision += u64::from(has_changed || is_new);
        request == HostRequest::Quit
    }

    pub(super) fn tell_server(&self, stop: Option<Break>) {
        if let Some(serving) = &self.serving {
            serving.server.borrow_mut().played(&self.inspector, stop);
        }
    }
}
