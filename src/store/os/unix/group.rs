//! Many systems give each user a group of their own, and a umask that lets it write.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use uzers::os::unix::GroupExt;

use crate::pool::lock;

/// Looking through every user can be slow, and a walk asks for each directory.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

/// Whether `gid` is named after the user `uid`, is their primary group, and has nobody else in it.
pub fn is_private(gid: u32, uid: u32) -> bool {
    static LAST: Mutex<Option<(u32, Instant, Option<u32>)>> = Mutex::new(None);
    let mut last = lock(&LAST);
    last.take_if(|(user, asked, _)| *user != uid || asked.elapsed() > REMEMBERED_FOR);
    last.get_or_insert_with(|| (uid, Instant::now(), private_group_of(uid))).2 == Some(gid)
}

fn private_group_of(uid: u32) -> Option<u32> {
    let user = uzers::get_user_by_uid(uid)?;
    let group = uzers::get_group_by_gid(user.primary_group_id())?;
    let is_own = group.name() == user.name() && group.members().iter().all(|member| member == user.name());
    let is_shared = || {
        // SAFETY: the C library has one cursor over the users. Our caller holds a lock, and Node never uses it.
        let mut users = unsafe { uzers::all_users() };
        users.any(|other| other.primary_group_id() == group.gid() && other.uid() != uid)
    };
    (is_own && !is_shared()).then_some(group.gid())
}
