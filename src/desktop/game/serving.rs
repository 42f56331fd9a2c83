//! The game under the control of GDB or an editor.

use super::RunningGame;
use crate::engine::inspector::Break;
use crate::remote::{Server, Wish};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

pub(crate) type SharedServer = Rc<RefCell<dyn Server>>;

pub(in crate::desktop) struct Serving {
    server: SharedServer,
    last_wish: Wish,
}

impl Serving {
    pub fn new(server: SharedServer) -> Self {
        Self { server, last_wish: Wish::Hold }
    }
}

impl RunningGame {
    /// Gives the server its turn, and returns whether the window is to close.
    pub fn serve(&mut self) -> bool {
        let Some(Serving { server, last_wish }) = &mut self.serving else { return false };
        let mut server = server.borrow_mut();
        if self.is_paused && *last_wish == Wish::Play {
            server.played(&self.inspector, Some(Break::Stop("paused in the window".into())));
        }
        let has_changed = server.poll(&mut self.inspector, Duration::ZERO);
        let wish = server.wish();
        let is_new = std::mem::replace(last_wish, wish) != wish;
        if is_new || wish != Wish::Nothing {
            self.is_paused = wish == Wish::Hold;
        }
        self.history += u64::from(has_changed);
        self.revision += u64::from(has_changed || is_new);
        wish == Wish::Quit
    }

    pub(super) fn tell_server(&self, stop: Option<Break>) {
        if let Some(serving) = &self.serving {
            serving.server.borrow_mut().played(&self.inspector, stop);
        }
    }
}
