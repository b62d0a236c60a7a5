//! The source's side of XDND, by which a file manager drops a file on a window. xdotool has no such command.

use std::error::Error;
use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ConnectionExt, EventMask};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{COPY_DEPTH_FROM_PARENT, CURRENT_TIME};

use crate::desktop::wait_for;

const VERSION: u32 = 5;

pub fn drop_file(display: &str, window: u32, path: &Path) -> Result<(), Box<dyn Error>> {
    let (x, screen) = x11rb::connect(Some(display))?;
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (source, root, class) = (x.generate_id()?, x.setup().roots[screen].root, xproto::WindowClass::INPUT_ONLY);
    x.create_window(COPY_DEPTH_FROM_PARENT, source, root, 0, 0, 1, 1, 0, class, 0, &Default::default())?;
    x.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME)?;
    let send = |name: &str, [a, b, c, d]: [u32; 4]| {
        let message = xproto::ClientMessageEvent::new(32, window, atom(name), [source, a, b, c, d]);
        x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check()
    };
    send("XdndEnter", [VERSION << 24, atom("text/uri-list"), 0, 0])?;
    send("XdndPosition", [0, 0, CURRENT_TIME, atom("XdndActionCopy")])?;

    let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } =
        wait_for("the window to ask for the file", || match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
    let escaped: String = path.as_os_str().as_encoded_bytes()[1..].iter().map(|byte| format!("%{byte:02X}")).collect();
    x.change_property8(
        xproto::PropMode::REPLACE,
        requestor,
        property,
        target,
        format!("file:///{escaped}\r\n").as_bytes(),
    )?;
    let response_type = xproto::SELECTION_NOTIFY_EVENT;
    let answer =
        xproto::SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
    x.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
    send("XdndDrop", [0, CURRENT_TIME, 0, 0])?;

    // The source must outlive the window's last message to it.
    let finished =
        |event: &Event| matches!(event, Event::ClientMessage(message) if message.type_ == atom("XdndFinished"));
    wait_for("the drop to finish", || x.poll_for_event().unwrap().filter(finished));
    Ok(())
}
