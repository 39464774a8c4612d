from mcl._compat.retired import see_tables, see_tables_in_a_list

headline = see_tables
where_it_helps = causes = see_tables_in_a_list
