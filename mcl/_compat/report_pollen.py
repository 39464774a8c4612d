from mcl._compat.retired import see_tables, see_tables_in_a_list

best_rule = see_tables
changes = see_tables_in_a_list
