//! The rules of the five models, and of the rest of the language. Each is a scene in `tests/rules`.

use crate::harness::{Rom, Rules, SETTLED, notes, rows, rules};

fn is_clean(rom: &Rom) {
    rom.assert_clean(SETTLED);
}

fn warns(about: &'static str) -> impl Fn(&Rom) {
    move |rom| {
        let notes = notes(&rom.frames(0, SETTLED));
        assert!(notes.contains(about), "{notes}");
    }
}

fn is_quiet(rom: &Rom) {
    assert_eq!(notes(&rom.frames(0, SETTLED)), "");
}

/// The table has these rows in some frame.
fn shows(table: &'static str, fields: &'static [&str], expected: &'static str) -> impl Fn(&Rom) {
    move |rom| {
        let mut seen: Vec<_> =
            rom.frames(0, SETTLED).iter().map(|frame| rows(frame, table, fields)).collect();
        seen.dedup();
        assert!(seen.iter().any(|rows| rows == expected), "{seen:#?}");
    }
}

fn evaluates(expression: &'static str, expected: &'static str) -> impl Fn(&Rom) {
    move |rom| assert_eq!(rom.eval(SETTLED, expression), expected)
}

rules!(processes {
    scene_scripts_come_first_except_on_exit logs "1 2 3 4 5 6";
    start_resets_modules_but_not_global_arrays logs "7 0 3 5 0" and evaluates("count(timers) + count(tweens) + count(particles) + count(projectiles) + count(waiting_scripts)", "0");
    depth_in_the_project_sets_the_run_order logs "2 3 1" and shows("actors", &["depth", "order"], "-1 0, 0 1, 5 2");
    depth_in_play_leaves_the_run_order logs "1 2" and shows("actors", &["depth", "order"], "9 0, 0 1");
    nothing_but_on_pause_runs_in_a_pause logs "20 3 3 10";
    pre_update_notes_the_position_and_clears_acceleration logs "100 105 0";
    timers_and_tweens_run_before_scripts logs "1 25 2 50 1 100";
    collisions_triggers_and_projectiles_follow_the_scripts logs "1 2 3 4 5";
    fade_in_reaches_the_backup logs "" and evaluates("$cram[0]", "3822");
    loaded_palettes_are_lost_in_a_fade logs "" and evaluates("$cram[0]", "3822");
    preloaded_palettes_are_faded_to logs "" and evaluates("$cram[0]", "14");
    loaded_palettes_show_at_once logs "" and evaluates("$cram[0]", "14");
    layout_changes_at_the_exit logs "" and evaluates("$vdp[12]", "0");
    the_camera_is_updated_after_start logs "0 320";
    async_events_span_frames logs "5 9 40 19" and shows("waiting_scripts", &["waits_for", "frames"], "WAIT_FRAMES 5");
    a_script_waits_for_a_button logs "1 2" pressing "start@40" and shows("waiting_scripts", &["waits_for", "buttons"], "WAIT_BUTTON 128");
    an_event_that_waits_holds_up_no_other logs "1 0 0 0 2 1";
    a_script_resumes_in_its_owners_step logs "1 2 3 4";
});

rules!(scope {
    each_event_starts_with_all_objects logs "1 4";
    conditions_narrow_in_turn logs "2" and shows("scope", &["step", "name"], "Enemy.a < 50 one, Enemy.a < 50 two, Enemy.a < 50 three, Enemy.flag two, Enemy.flag three, Enemy.a = 0 two, Enemy.a = 0 three");
    a_condition_narrows_only_its_own_type logs "1 2";
    a_condition_fails_when_none_is_left logs "2" and shows("scope", &["name"], "four, nobody");
    a_condition_without_a_type_narrows_nothing logs "4";
    pick_at_random_draws_from_what_is_left logs "0 1 1 0 40";
    an_action_hits_every_object_left logs "1 1 1 0";
    create_narrows_to_the_new_object logs "4 4";
    destroy_then_create_leaves_the_new_one logs "1";
    a_failed_create_empties_the_scope logs "0 0" and warns("create failed");
    an_actors_script_starts_scoped_to_it logs "1 7 2 1 8 2";
    a_wait_keeps_the_scope_as_handles logs "3 2 0" and is_quiet;
    a_sub_event_narrows_further_and_gives_back logs "3 2 3";
    overlaps_narrows_both_types logs "1 1 20";
    overlaps_within_an_expression_means_any logs "2 3 2 3 0 1";
    a_type_overlaps_the_others_of_its_kind logs "3";
    wait_until_narrows_as_an_event_does logs "6 1 30";
    while_narrows_in_each_round logs "3 2 1 1 1";
    a_type_may_be_asked_whether_it_is_gone logs "6";
    a_wait_keeps_the_scopes_that_are_read_again logs "3 3 1 2";
});

rules!(old_scope {
    a_failed_create_keeps_the_scope logs "9 9 9" and warns("is as it was");
    a_create_that_works_narrows logs "0 9";
});

rules!(activeness {
    a_frame_event_on_the_entity_or_a_component_simulates logs "1 1 0" and shows("activeness", &["why"], "its own FRAME event, a component's FRAME event, no FRAME event, and not ACTIVE");
    active_refreshes_the_box_of_an_entity_without_one logs "2" and shows("activeness", &["simulated"], "0, 1, 0");
    components_get_activate_and_deactivate_calls logs "1 2 1 2";
    a_component_clears_its_own_frame_event logs "3 6";
    clearing_active_starves_nobody logs "6" and is_quiet;
});

rules!(old_activeness {
    frame_needs_active logs "0 5" and shows("activeness", &["simulated"], "0, 1");
    clearing_active_starves_another_component logs "2" and warns("starves");
});

rules!(objects {
    a_root_has_one_transform logs "30 40 90";
    transforms_compose_down_the_tree logs "100 120 120 2 92 134" and shows("tree", &["name", "x", "world_x"], "Node 100 100, arm 10 100, hand 8 92");
    setting_the_global_transform_changes_the_local logs "15 0 -60 1";
    sprites_follow_by_position_and_flip logs "80" and evaluates("vdp_sprites[0].x * 10 + (*(u16*)&$vram[0xF004] >> 11 & 1)", "2001");
    directions_follow_the_rotation logs "0 1 -1 0";
    a_static_object_refuses_to_move logs "10 10" and warns("is static");
    dynamic_is_inferred_or_forced logs "0 1 1 1 1";
    the_active_flag_propagates logs "1 0 2 2 0 1" and shows("tree", &["own_active", "active"], "0 0, 1 0");
    a_subtree_is_deleted_at_the_frames_end logs "3 1 7 0" and shows("deleted", &["name"], "Node, arm, hand");
    a_handle_goes_stale_though_its_slot_is_reused logs "1 12 0 0" and warns("stale handle");
    a_duplicate_key_is_ignored logs "1 0" and warns("duplicate key");
    children_are_found_by_name_and_path logs "3 3 0 5 0 3 5";
    walks_go_depth_or_breadth_first logs "1 2 3 4 5 1 2 4 3 5 2 4";
    messages_reach_all_components_or_all_below logs "1 2 1 2 1 2 1 2";
    an_event_message_bubbles_up_to_a_handler logs "1 2 7 99" and shows("messages", &["message", "to"], "ping Node, ping near, lost Node, lost near, lost far, lost the scene");
    spawns_inherit_the_team logs "3 3 3";
    attaching_keeps_the_global_position logs "30 -70 40" and warns("cannot be attached");
});

rules!(tree {
    objects_and_components_run_depth_first logs "10 11 12 13 20 21 22 23 30 31 32 33";
    siblings_run_in_order_of_addition logs "1 2 3 2 3 1";
    what_is_not_attached_is_not_updated logs "1 1 1 2 3" and shows("detached", &["name"], "loose, below");
    each_node_has_its_cycles logs "" and evaluates("tree[1].cycles > 4 * tree[2].cycles && tree[2].cycles > 0 && tree[0].cycles == 0", "1");
});

rules!(language {
    whole_numbers_are_stored_in_16_bits logs "-3 -1 0 -32768 6 -4 12 1 5 0";
    steps_on_the_way_have_32_bits logs "6000 30000 3 21 -50 0 -30000 -30000 0 -1 28 0 300 -29950 450 75 50";
    constants_have_the_same_arithmetic logs "11 80 -32768 0 -1 -32768";
    a_long_tween_goes_the_right_way logs "-10000 -5000 0 5000";
    long_moves_meet_the_map logs "40 184 150 136 251 184 5 8";
    a_longer_move_is_a_teleport logs "184";
    scenes_share_names logs "1 2 3 4 5 0";
    fractions_have_eight_bits logs "3 375 1 -2 500 1000";
    loops_and_locals_survive_a_wait logs "1 15 2 15 3 15";
    an_index_outside_an_array_is_harmless logs "0 3" and warns("outside the array");
    inline_code_sees_the_variables logs "42 43 7";
    endless_messages_are_cut_off logs "7" and warns("8 deep");
    a_platformer_lands_and_meets_walls logs "184 1 251 1";
    a_platform_is_solid_only_from_above logs "136";
    the_pad_steers_a_topdown_actor logs "120 8" pressing "right@30+10 up@30+30";
    groups_collide_with_others_and_within logs "11 21 12 21";
    triggers_tell_of_entering_and_leaving logs "1 2";
    a_projectile_ends_at_a_wall logs "" and evaluates("count(projectiles)", "1");
});

rules!(functions {
    a_function_takes_the_kinds_that_it_is_given logs "14 30 3628 5 7";
    endless_recursion_is_cut_off logs "1" and warns("the stack is nearly full");
    a_function_may_wait logs "3 2 1 99 50";
    each_type_has_its_own_function logs "2 8 6";
    a_group_stands_where_a_type_may logs "3 2 3 21 11 5 5 6 2 1 1";
    a_touched_group_starts_as_the_other logs "-3 1 8 1";
    break_and_continue logs "1 3 24";
    long_numbers_have_32_bits logs "60 100 140 1 5 256";
    angles_roots_and_logarithms logs "0 45 90 180 -135 0 37 0 7 141 50 316 0 500 115 -7";
    text_is_a_value logs "1 0 2 1 10 1 1 1";
});

rules!(motion {
    a_walker_keeps_to_a_hill_both_ways logs "0 152 184 0 152 184" and is_clean;
    a_body_lands_on_a_slope_and_stays logs "88 175 1 0 1";
    a_fall_reaches_eight_pixels_a_frame logs "8";
    gravity_and_jump_change_in_play logs "100 -2 -7" pressing "c@45+9";
    a_box_that_grows_does_not_sink logs "188 180 1 10";
    a_ladder_leads_up_and_down logs "1 216 104 1" pressing "up@22+48";
    a_climber_passes_the_ladders_top logs "184" pressing "down@22+48";
    a_platform_carries_its_rider logs "120 118 1 160 58 1";
    a_solid_actor_stops_pushes_and_crushes logs "47 32 0 5 1";
    tiles_are_read_and_changed logs "1 0 0 1 136 7 0 184 283 289" and is_clean;
    an_animation_tells_of_its_end logs "200 8 100 200 14 1";
    a_sprite_changes_in_play logs "3 1 1 0";
    a_projectile_follows_its_animation logs "" and evaluates("projectiles[0].pose->frame * 10 + vdp_sprites[0].flip_x", "11");
    two_pads_have_six_buttons logs "0 1 1 0 1" pressing "p2:z@30 p2:mode@28+9 x@30 p2:right@32+9";
    sleepers_wake_near_the_camera_and_keep_their_variables logs "1011 1021 3 1631 2 2011" and is_clean;
});

rules!(talking {
    a_speech_stops_the_game_until_it_is_read logs "2 3 5" pressing "c@40" and is_clean;
    a_speech_without_pausing_only_takes_the_pad logs "1" pressing "c@40";
    a_choice_runs_its_block logs "3 9" pressing "down@35 c@45";
    a_menu_wraps_round_and_can_be_cancelled logs "3 0" pressing "up@30 start@40 b@50";
    speakers_take_turns logs "1 2" pressing "c@35 c@50";
    a_destroyed_actor_finishes_its_speech logs "1 2 3" pressing "c@35 c@50";
    the_script_that_paused_goes_on logs "3 1 0 50 6";
    on_pause_may_wait logs "3";
});
