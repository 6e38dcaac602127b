# Model-written wordings of each intent, from which the classifier learns. They serve every procedure:
# X is a label, T a length of time, and "phase" any exclusive track. (a|b|) is a, or b, or nothing.
# They are written as `vocabulary.yaml` leaves a question: "we" also stands for "they" and "the surgeon".
current: |
  (what|which) phase (is this|is it|is that|are we in|are we at|are we on|are we doing|are we up to) (now|at the moment|currently|)
  (what|which) is the (current|present|active|ongoing) (surgical|operative|) (phase|activity|task)
  (current|present|ongoing|active|which|what) phase (now|)
  (phase|phase now|phase check|phase name|name of this phase|the phase|this phase|the current phase)
  (what|which) phase of the operation (is this|are we in|are we at|are we seeing|is under way|have we reached)
  (what|which) phase is (under way|underway|in progress|going on|happening|running|being performed|being done|active|ongoing) (now|)
  (what|which) phase is (shown|showing|on screen|on the screen|in this frame|in the picture|on the monitor)
  (what|which) phase (is the operation|is the video|is we|am i) (in|at|on) (now|currently|)
  (what|which) phase do this (show|look like|belong to|frame show|clip show|image show)
  (what|which) phase (the operation is|we are|it is) (in|at|on) (now|currently|)
  (what|which) phase (this is|it is|we are doing)
  (name|identify|give|state|show|report|describe|recognise|classify) (the current|this|the present|the ongoing|the) phase
  what is (this|the) phase (called|now|)
  what is the name of (this|the current) phase
  what do you call this phase
  where are we (now|at|up to|currently|at the moment|at now|)
  where (are we|do we stand|am i|we are) (in|with|within) (the operation|the workflow|the sequence|things|the process)
  (whereabouts|where) in the operation (are we|is this|we are)
  where (have we got to|have we gotten to|is the operation at|do things stand|are things at|we are|we are up to)
  (at|in) (what|which) (point|phase) (are we|is the operation|of the operation are we)
  what point (are we at|have we reached|of the operation is this|in the operation are we at)
  how far (along|in|through|on) (are we|is the operation|we are)
  how far (have we got|have we gotten|have the operation progressed|have we progressed)
  what (is|are) we (doing|working on|up to|busy with|performing|carrying out|in the middle of) (now|at the moment|here|currently|)
  what we (is|are) (doing|working on) (now|at the moment|)
  what is (happening|going on|being done|under way|taking place|in progress|occurring) (now|at the moment|here|currently|)
  what is (happening|going on) (in the operation|on screen|in the video|in there|in theatre|at this point|this second)
  what (am i|are we) (looking at|watching|seeing) (now|here|)
  (status|current status|status update|current activity|what is the status|what is the current state of the operation)
  i (have lost track of|am not sure|do not know) (where we are|what phase this is|which phase we are in)
  (what|which) (phase|point) (have we|have the operation) (hit|reached|got to|got up to|arrived at|come to|progressed to|entered) (now|)
  (what|which) phase (of the operation|) is (being shown|displayed|playing|pictured) (in the footage|in the video|on the feed|here|now|)
  (i need|i want|can i get|can i have|give|confirm|what would you call|update on) the (current|present) phase
  what is we (in the midst of|engaged in|occupied with|busy doing|currently doing|tackling|getting on with) (now|in there|)
  where are we (workflow wise|phase wise|in terms of phases|in terms of the workflow|in the scheme of things)
  (what is|describe|what would you call) (the action|the activity|the thing we are doing|the task|the scene|the situation|the manoeuvre) (now|on screen|at the moment)
  (what|which) phase (do we|do you|would you) (seem to be in|appear to be in|see|recognise|put us in|place us at) (now|)
  (fill in on|update on|bring up to speed on|brief on) (the current phase|where we are|what is happening now)
  (the|) (current|present) (one|phase we are in)
  (what|which) phase (would|might|could|will) (this|that) be
  (what|which) phase have we (got to|gotten to|reached|made it to) (now|)
next: |
  (what|which) is the (next|following|upcoming|subsequent|coming) (surgical|) phase (of the operation|going to be|likely to be|)
  (what|which) phase (comes|is|is coming|is coming up|will be|will come|happens|is up|is due) next
  (what|which) phase (follows|will follow|comes after|is after|will come after|succeeds) (this|this one|the current one|this phase|that)
  (what|which) phase (is coming|is coming up|is about to start|is about to begin|follows|lies ahead|starts next|begins next)
  (what|which) phase (do|will|are) we (move to|go to|moving on to|heading into|going into|do|enter|start|transition to) next
  (what|which) phase (can i|do you|can we|do we) (expect|anticipate|predict) (next|after this)
  (next|upcoming|following|the next|subsequent) phase (is|)
  (next|up next|next up|what next|then what|after this|after that|after this phase|next one|coming up)
  what (comes|is|happens|will happen|is coming|is coming up|is up|will come|will be|is going to happen|would come) next
  what (comes|is|happens|will happen|is coming|is planned) (straight|directly|immediately|) after (this|this phase|that|the current phase|this one)
  what (follows|will follow) (this|this phase|this one|next|on from this|the current phase|)
  what (comes|happens) (after|afterwards|then)
  what is (coming|coming up|about to happen|on deck|the next thing|the next move|next in line|next on the agenda|the next task|next in the sequence)
  what (will we|do we|are we going to|is we going to|will we likely) (do|be doing|move on to|tackle|start|go on to) (next|after this|after that|afterwards)
  what (are|is) we (about to do|doing next|doing after this|moving on to|heading into|likely to do next)
  what we (will do|are doing|are going to do|do) (next|after this)
  where (do we go|are we going|are we heading|are we headed|do the operation go) (next|from here|after this)
  (predict|name|forecast|anticipate|give|guess|show) the (next|upcoming|following) phase
  (once|when|after) this (phase|) (is done|is over|is finished|ends|finishes) what (comes|happens|is next|follows|comes next|do we do)
  what (comes|happens|follows|do we do) (once|when|after) this (phase|) (is done|is over|is finished|ends)
  (after this|after this phase|following this) what (comes|happens|is next|phase|then|)
  what the (next|following) phase (is|will be)
  (what|which) (is|will be) the phase (after|following) (this|this one|the current one)
  (the|) phase after (this|this one|the current one)
  what (can i|can we|to) expect (to see|) next
  what is (lined up|planned|in store|on the cards|scheduled|due|queued up|the plan|expected|on the agenda) (next|after this|after this phase|after the current phase)
  (what|which phase) is (on the horizon|around the corner|up ahead|just ahead|imminent|on its way|waiting for us next)
  (once|when|after) we (have finished|finish|are done with|have done|complete|are through with) (this|this phase|here) (what then|what comes next|what is next|what happens|what do we do|what follows)
  (heads up on|a preview of|a prediction for|your guess for|any hint about|what about) (the next phase|what comes next|what is next)
  (then|what then|and then|afterwards|next thing|what is after|what after this|what follows|then what happens|what now follows)
  (what|which) phase (will we be|are we) (going into|entering|starting|doing|moving into|in|onto|switching to) (next|after this)
  what is (most likely|likely|expected|going|set|predicted) to (happen|come|follow|be done) (next|after this)
  what (will|do) (this|this phase|the current phase) (lead to|lead into|give way to|be followed by)
  (what|which) phase are we (building up to|working towards|leading up to|approaching|coming up to|coming to|getting to next)
  (what|which) is the phase that (comes|follows|is|will come) (next|after this|after this one)
  what is next (on the list of phases|in the list of phases|in the order|in the workflow|in the operation)
  (i want|i need|i mean|) the next (one|phase)
remaining: |
  (what|which) phases (are|are still|do we have|have we got) (left|remaining|to come|to go|ahead|outstanding|pending|to do|to be done)
  (what|which) phases (remain|still remain|lie ahead|will follow|come after this|follow this one|are coming up|are yet to come|are ahead of us)
  (what|which) are the (remaining|outstanding|upcoming|pending|rest of the|future|later) phases (of the operation|)
  (remaining|outstanding|upcoming|pending|rest of the|future) phases
  phases (left|remaining|to go|to come|still to do|ahead|outstanding|not done yet|yet to come)
  (list|name|give|show|run through|go through|outline|enumerate|walk through) (the|all the|all|) (remaining|outstanding|upcoming) phases
  (list|name|give|show|outline) (the|all the|) phases (left|still to come|that remain|that are left|still ahead|yet to be done|we have not done)
  (list|outline|describe|run through|walk through|what is|what about|what is in) the (rest|remainder) of the operation
  what (is|is still|else is|is there) (left|remaining|outstanding|pending|ahead|to come|to do|to be done|to go|left to do)
  what (remains|still remains|lies ahead|else remains) (to be done|to do|of the operation|in the operation|)
  what is (left|remaining|still to do|still to come) (in|of|for) the operation
  what is left (after this|after this phase|before we finish|to get through)
  what (else|) (do we|will we) (still|) (have|need) to (do|get through|complete|finish|cover) (before the end|before we finish|)
  what (else|still) (needs|have) to (be done|happen) (before the end|before we are done|)
  what (still|else) needs doing
  what (have we got|do we have|we have) (left|left to do|still to do|ahead of us|to go)
  (what|which) phases (have|are) not (yet|) (been done|happened|done|started|finished|been completed|begun|occurred|been reached) (yet|)
  (what|which phases) have (we not|not we) (done|got to|reached|started|covered|completed|finished) (yet|)
  what (have not been done|have not happened|is not done|is not finished|is yet to be done|have yet to happen) (yet|)
  (what|which) phases (do we|will we) (still|) (have|need) to (do|go through|get through|complete)
  (what|which) phases still (need|have) to (be done|happen|be completed|take place)
  how many (more|) phases (are|) (left|remain|to go|remaining|still to come|until the end)
  (is there|) (anything|much|anything else) (left|still|more) to do
  (everything|all the phases|all that is) (still to come|left to do|from here to the end|between now and the end)
  what (happens|comes|phases are there) (from here to the end|between now and the end|from here on|for the rest of the operation)
  what (work|tasks|jobs|things|activities|else) (is|are) (still|) (outstanding|left|remaining|to be done|to come|ahead of us)
  (what is|give|lay out|map out|show) the (roadmap|plan|agenda|sequence|route|course|order) (from here|from here on|for the rest of the operation|until the end)
  (what|which) phases (stand|lie|are|come|are there|do we have) until the end
  what is (left|still|remaining) on the (agenda|plan|checklist|to do list)
  (what|which) phases (have|are) (yet|still) to (be performed|be done|happen|start|take place|be completed|occur|be carried out)
  (what|which) phases (are not|is not) (done|finished|complete|completed|started) (yet|)
  (what|which phases) (is|are) (unfinished|incomplete|undone|still open|still missing|still needed|still required) (in the operation|)
  what (do the rest of the operation|do the remainder) (look like|involve|consist of|include|hold)
  what (more|else) (needs to be done|is to be done|is there to do|must be done|needs doing|is there)
  what have not (been done|happened|been completed|been started) (so far|yet|)
  (what are|list|name) (all|) the phases (after|following|beyond) (this|this one)
  (still to do|still to come|left to do|yet to do|anything left|to do list)
  (what|which phases) did (not we|we not) (get to|do|reach|start) (yet|)
left: |
  how (long|much time|much|many minutes|much longer) (is|do we have|have we got|) (left|remaining|to go) (in|for|of|on|with) (this|the current|the) phase
  how (much longer|long|much more time|many more minutes) (will|is|do|should) (this|the current) phase (take|last|go on|going to take|run|continue|need|be)
  how (much longer|much more time|many more minutes) (for|in|on|with|of) (this|the current|the) phase
  how (much longer|long) (will we be|are we going to be|will we stay|will we spend|do we need) (in|on|for) this phase
  how (long|much longer|many minutes|much time|soon) (until|before) (this|the current|the) phase (ends|is over|is done|finishes|is finished|is complete|wraps up|changes)
  how (long|much longer|many minutes|much time) (until|before|to) the (next|following) phase (starts|begins|)
  how (long|many minutes|much time) (until|to|before) the end of (this|the current|the) phase
  how (long|much longer|soon) (until|before) we (move on|move to the next phase|finish this phase|are done with this phase|change phase|get to the next phase|switch phase)
  how (long|much time) (remains in|to finish|to complete|to wrap up|is needed to finish) (this|the current) phase
  when (will|do|is|should) (this|the current|the) phase (end|finish|be over|be done|going to end|wrap up|be complete|be finished|over|due to end)
  when (will|do|are) we (finish|be done with|be finished with|get through|complete|going to finish|be through with|wrap up) (this|the current) phase
  when (will|do|is) the next phase (start|begin|going to start|due|kick off|come|starting|)
  when (will|do|can) we (move on|move on to the next phase|start the next phase|get to the next phase|change phase|reach the next phase)
  how soon (is|will) the next phase (start|begin|)
  (time|minutes|mins|how long) (left|remaining|to go) (in|for|of|on|) (this|current|the current|the|) phase
  (remaining time|remaining minutes|remaining duration|eta|countdown|estimated time left|time to finish) (for|in|of|on|) (this|current|the current) phase
  (phase|current phase|this phase) (time left|time remaining|eta|remaining time|minutes left|ends when|how much longer|how long left|countdown|end time)
  (time|minutes|eta|countdown) (to|until|before) (the|) (next phase|end of phase|end of this phase|phase change|phase end|next transition)
  (what is|estimate|give|predict) the (remaining time|time left|time remaining|eta|remaining duration) (for|in|of) (this|the current) phase
  is (this|the current|the) phase (nearly|almost|about|close to|close to being) (done|over|finished|complete|ending)
  are we (nearly|almost|about|close to) (done|finished|through) with (this|the current) phase
  (will|is) (this|the current) phase (end|be over|finish|ending|going to end|be done) (soon|shortly)
  will this phase (take|go on|last) much longer
  how (close|near|far) are we (to|from) (the end of this phase|finishing this phase|the next phase)
  how much (more|) of (this|the current) phase (is left|remains|is there|to go)
  how (long|much longer|much time) (this|the current) phase (will take|have left|have to go|will last)
  when (this|the current) phase (ends|will end|will be over|will finish)
  how (long|much time) (do|have) (this|the current) phase (have left|got left|have to go|still need)
  how (much longer|long) (on|for|with|will we be doing) (this one|what we are doing now|the current task|the current activity)
  how (much longer|long left) (for|in|on) (just|only) this phase
  (expected|estimated|predicted|likely|) (remaining duration|remaining time|time left|time to go|time to completion) (of|for|in) the (ongoing|present|current|active) phase
  how (much longer|long) (are we going to be|will we be|will we keep) (on|at|doing|stuck in|busy with|working on) (this phase|this one|the current phase)
  how long (until|before) (we are|we is) (finished|done|through) with (this phase|what we are doing|the current phase|this one)
  (is there|do we have) (much|long|a lot) (left|to go|more) (of|in|on) (this|the current) phase
  (when|how soon) (do|will) (we|the operation) (switch|transition|change|move|progress|go on|advance) to the (next|following) phase
  (how long until|when is|time to) the (next transition|phase change|next phase change|changeover to the next phase)
  (not the whole operation|not overall|) (just|only) this phase (how long left|how much longer|time left|how long is left)
  (time|how long) (left|remaining|to go) (this phase|current phase|in this one|just this phase)
  (time|how long|minutes|how much time|how much longer) (until|to|before) (the next phase|this phase ends|this phase is over|the phase is over|the phase ends|this phase is done)
  (time left|time remaining|how long left|how long is left|how much longer) (in|for|on) (this|the current|the) phase
surgery_left: |
  how (much longer|long|much more time|many more minutes|much time|many minutes) (to go|left|is left|remaining|remains|do we have left|have we got left|do we have to go|are left)
  how (much longer|much more|much more time|many more minutes|long now|much longer now|long to go|much further|far to go|much is left|long more)
  how (long|much time|much longer|many minutes|much) (is|) (left|remaining|to go) (in|of|for|on) (the|this|the whole|the entire) operation
  how (much longer|long|much more time|many more minutes) (will|is|do|should) (the operation|this operation|this|it|the whole thing) (take|last|go on|going to take|run|be|need)
  how (much longer|long|much more time) (will we be|are we going to be|will we need|do we need|do we have|have we got|will you be|will we take|is we going to be)
  how (much longer|long) will we be (here|operating|in theatre|in here|going|at it|in the room)
  how (long|much longer|many minutes|much time|soon) (until|before) (we are done|we finish|we are finished|it is over|we wrap up|the end|we are out of here|we are through|it ends)
  how (long|much longer|many minutes|much time) (until|before) (the|this) operation (ends|is over|is done|finishes|is finished|is complete|wraps up)
  how (long|many minutes|much time) (to|until) (the end|the finish|finish|completion|the end of the operation|done)
  when (will|do|are|should|can) we (be done|finish|be finished|wrap up|going to finish|going to be done|be through|be out|get out of here|expect to finish|finishing|done)
  when (will|do|is|should) (the operation|this operation|it|this|the whole thing) (end|finish|be over|be done|going to end|wrap up|be complete|be finished|over|expected to end|conclude|due to finish)
  when (will you|are you going to) (be done|finish|be finished)
  what time (will|do|should) (we|the operation|this|it) (finish|be done|end|be finished|be out|wrap up)
  (time|minutes|total time|overall time|operation time|operating time) (left|remaining|to go) (overall|in total|in the operation|for the operation|)
  (remaining time|remaining duration|remaining operation duration|remaining minutes|time to finish|time to completion|time to end|time until done|countdown)
  (eta|operation eta|finish time|end time|estimated finish|expected end time|estimated time of completion|projected finish time|estimated completion time)
  (what is|give|any|got|do you have) (the|an|our|) eta (for the operation|on finishing|for the end|to finish|on the operation|for completion|)
  (what is|estimate|give|predict) the (remaining time|time left|time remaining|remaining duration|expected finish time) (for the operation|of the whole operation|overall|)
  how (long|much time|much longer) (is left|to go|left|) (overall|altogether|in total left|all told|for the whole operation|for the rest of the operation)
  (are we|is it|is the operation|is this|are you|is we|) (nearly|almost|about|close to|close to being|just about) (done|over|finished|there|through|finishing) (yet|)
  (are we|is it|is the operation) (done|there|over|finished) yet
  (will|are) (we|it|the operation|this) (finish|be over|be done|end|finishing|going to finish|wrap up) (soon|shortly|any time soon)
  (will|is) (it|this|the operation) (take|be|go on|going to be|going to take) much longer
  (is there|do we have|) (much|long|much longer|a lot of time) (to go|left)
  how (close|near|far|far off|far away) (are we|is we) (to|from) (the end|finishing|being done|done|the finish|wrapping up)
  (is the end|are we) (near|in sight|near the end|close to the end|on the home stretch|getting close)
  how (soon|quickly) (will|can) (we|the operation|this) (be done|finish|end|be over|be finished)
  (when|how soon|what time) (should|can|do|shall) (we|i) (call|send|get|bring|fetch|book|ring|phone) (for|down|in|) the next operation
  (when|how soon) (can|will|should) the next operation (come in|start|be sent for|be called|come down|be brought in|go in)
  how long (until|before) (the next patient|the next operation|we can send for the next patient|we can start the next operation|turnover|we can turn the room over)
  (is it time to|can we|should i|shall we) (send|call) for the next patient (yet|now|)
  (when will|when is|how long until|how soon will) (the|this) (theatre|room|table) (be|is|going to be|) (free|available|vacant|empty|clear)
  (when will we be|how long until we are) (free|out of theatre|out of the operation|out)
  when (should|can|do) (i|we) tell (the ward|the family|recovery) (we will be done|to expect us|we will finish)
  (how long|how much time|how much longer) (we have left|is still needed|it will take|the operation will take|the operation have left|there is to go|we will be)
  when (we will be done|we will finish|the operation will end|the operation ends|it will be over|we finish)
  how (long|much time) (do|have) (the|this) operation (have left|got left|have to go|still need)
  how long (will|do|is) the (rest|remainder) (of the operation|) (take|going to take|need)
  how (long|much time) do (we|it) (still need|need to finish|take to finish from here)
  (nearly|almost|about|close to) (done|finished|over|there|through) (yet|now|)
  (give|i need|can i get|what is) (an estimate|a ballpark|a guess|a forecast|your estimate|a number) (of|on|for) (the remaining operative time|the time left|when we will finish|how long is left|the remaining surgical time|the finish)
  (when|what) is the (anticipated|expected|projected|predicted|estimated|likely) (end|finish|completion|end time|finishing time) (of the operation|of operation|)
  how (long|much time|much longer|many minutes) (do|will) (you|we) (need|want|require|still need) (to finish|overall|to get done|)
  (how long|what|what time) (should|do|shall|can) i (tell|say to|quote|give) (recovery|the ward|the family|the coordinator|anaesthesia|the front desk) (about the finish|for the end|about the time left)
  how long (should|do|shall) i tell (recovery|the ward|the family|the coordinator|the front desk)
  (when|how soon) can (the cleaners|housekeeping|we) (come in|turn over the room|turn the room around|start turnover|have the room|clean the room|go home|leave)
  how (far|close) (are we|is it) (from|to) the (finish line|end of the operation|end)
  how long (until|before|to) (we close|we close up|we are closing|we are closing up|we are all wrapped up|we call it a day|you are done|you finish)
  (what is|how is) (our|the) (finish time|end time|eta) (looking|looking like|)
  how much (operating|operating time|operation|of the operation|theatre time|surgical time) (is left|remains|is there to go) (in minutes|time wise|)
  (when|how soon) should (i|we) (send for|call|get|premedicate|prepare|bring down) the next (operation|one)
  how (much longer|long) (will|is) (this|it|the operation) (drag on|keep going|carry on|continue|going to last|going to go on) (for|)
  how many (hours|seconds|minutes) (are left|remain|to go|more)
  how (much longer|long|much time) (do we have|have we got|is there|will it be|is it going to be)
  (need|want|wants|needs|give) (a|an|the) (finish time|end time|eta|time estimate|estimated finish)
  (the|) (time left|time remaining|remaining time)
  (what is|give) the (time to go|time left|time remaining) (on|for|in) (the whole thing|the operation|the whole operation)
  how (long|much longer) (left|to go|until done|until the end|until we finish)
instrument: |
  (what|which) (instruments are|instrument is) (in use|being used|visible|in view|on screen|on the screen|in the picture|in the frame|present|showing|active) (now|at the moment|currently|)
  (what|which) (instruments are|instrument is) (in the field|in the shot|in there|inside|in|out|in play|in hand|on camera|on the monitor|in the image|there) (now|)
  (what|which) (instruments|instrument) (are we|is we|am i) (using|holding|working with|operating with|looking at|seeing) (now|at the moment|currently|)
  (what|which) (instruments|instrument) (can you see|do you see|can be seen|do we have in|can we see|appear|do you detect|have we got in|are detected) (now|here|)
  (what|which) (instrument is this|instrument is that|instruments are these|instruments are those|are these instruments|is that instrument|is this instrument) (on screen|called|)
  (what|which) (are|is) the (current|visible|active|present) (instruments|instrument)
  (current|visible|active|which|what|present) (instruments|instrument) (now|)
  (instruments|instrument) (now|in use|in view|on screen|visible|present|being used|in the frame|at the moment|currently in use|)
  (list|name|identify|show|give) (the|all the|all|) (instruments|instrument) (in use|in view|on screen|you can see|being used|that are visible|in the picture|we are using|)
  what (is|are) we (using|holding|working with|operating with) (now|at the moment|here|currently|)
  what is (in use|being used|in we hand|in we hands|in hand|in our hand|being held) (now|at the moment|)
  what (do we have|have we got) in (hand|our hand|our hands)
  (are there|is there|can you see|do you see|are|) any (instruments|instrument) (in view|on screen|visible|in use|in the picture|in the field|being used|)
  how many instruments are (in use|visible|on screen|in view|being used)
  (what|which) (instruments|instrument) (we are using|we is using|we is holding|you can see|is used now|are used at the moment)
  what (kind|type|sort) of (instrument|instruments) (is that|is this|is in use|are we using)
  (what|which instruments) (is we|have we|we have|do we have) got (in there|inside|in|in hand|out|on screen)
  (what|which instrument|which instruments) (is|are) being (wielded|held|handled|employed|deployed|worked with) (now|here|)
  (what|which) instruments (can you|do you) (make out|spot|recognise|identify|pick up|notice) (now|in the picture|)
  (what|which) instruments (is|do) the (camera|video|picture|feed|frame|screen) (show|showing|contain) (now|)
  (what|which) (instrument|instruments) (is|are) (we|) (on|working|at work|in action|deployed|in shot) (now|at the moment)
next_instrument: |
  (what|which) (instruments|instrument) (will be|are|is|are going to be) (needed|required|used|wanted) (next|after this|for the next phase|in the next phase|for the upcoming phase|soon)
  (what|which) (instruments|instrument) (will|do|would) (we|i) (need|want|use|ask for|require|call for) (next|after this|for the next phase|in the following phase|shortly)
  (what|which) (instruments|instrument) (are|is) we going to (need|use|want|ask for) (next|)
  (what|which) (instruments|instrument) (will we need|will be needed|will be required|will i need)
  (what|which) (instruments|instrument) (comes|come|is|are|is coming|is up|goes in|are coming up) (next|after this|after this one)
  (what|which) (instruments|instrument|) (should|do|must|shall) (i|we|the nurse) (prepare|get ready|have ready|set up|lay out|ready|prep|line up|have on hand|open|load) (next|for the next phase|)
  (what|which) (instruments|instrument|) (should|do) (i|the nurse) (hand over|pass|hand we|pass we|grab|pick up|give we|reach for|fetch) next
  (what|which instruments|what instruments) (do|will) (i|we|the nurse) (need|have) to (prepare|get ready|have ready|set up|lay out|prep|get out) (next|for the next phase|)
  (what|which instruments|what instrument) (should|needs to|need to|must) be (ready|prepared|on the tray|on standby|laid out|readied|to hand|set up) (next|for the next phase|)
  (what|which instruments|instruments) to (prepare|get ready|have ready|prep|lay out|pass next|hand over next|set up) (next|for the next phase|)
  (next|upcoming|the next) (instruments|instrument) (needed|required|to prepare|up|)
  (instruments|instrument) (next|needed next|for the next phase|for next phase|required next|coming up|for what comes next|to have ready|for the upcoming phase)
  (what|which) (is|are|will be) the (next|upcoming) (instruments|instrument) (needed|we will need|to be used|)
  what (will|do|would) we (need|want|ask for|use|be using|reach for|call for|be asking for) (next|after this|for the next phase)
  what (is|are) we going to (need|ask for|want|use) (next|)
  what (is|will be) (needed|required) (next|for the next phase|after this)
  (what|which) instruments (do|will) the (next|following|upcoming) phase (need|require|use|call for|involve)
  (list|name|predict|give|anticipate) the (instruments|instrument) (needed next|for the next phase|we will need next|required for the next phase|to prepare)
  (anything|is there anything|any instruments) (i|the nurse|we) (should|need to) (get ready|prepare|have ready) (next|for the next phase|)
  what (goes|should go|should i put) on the (tray|mayo stand|trolley) (next|for the next phase)
  (what|which) (instruments|instrument) (we will need|i should prepare|the nurse should get ready|i need to have ready) (next|)
  (what|which instruments|anything) (should i be|i should be|do i need to be) (preparing|getting ready|setting up|opening|laying out|readying) (now|next|)
  (what|which) instruments should be (standing by|on hand|waiting|opened|pulled|available|lined up|brought out) (next|for the next phase|)
  what (should|do|shall) (i|the nurse) (pull|get out|have in hand|have in my hand|line up|have waiting|have on standby|bring|stage) (next|for the next phase)
  (what|which instrument) (is we|are we) (likely|about|expected) to (request|ask for|need|want|use|pick up|switch to) (next|)
  (instrument list|checklist|setup|set up|requirements|needs|tray) for the (next|upcoming|coming) phase
  (what|which instruments) (needs|need|have) to be (opened|ready|prepared|got ready|laid out) for (the next phase|what comes next|what follows)
  (after this|for the next phase|next|next up) (what|which) (instruments|instrument) (will we need|are needed|do we use|)
  what (will we need|will we want|will be needed|should the nurse have prepared|should i have prepared|should the nurse have ready) (soon|next|)
history: |
  what (have|) (happened|occurred|taken place|gone on|been done|been completed|been accomplished|been covered|been performed) (so far|until now|up to now|already|to this point|since the start|thus far)
  what (have happened|happened|have been done|was done|have been going on|have been happening|went on) (in the operation|earlier|before this|before now|)
  what (have we|did we|we have) (done|do|covered|completed|finished|got through|been through|accomplished|achieved|got done) (so far|already|until now|earlier|)
  what (is|is already|have already been) (done|finished|complete|completed|behind us|out of the way|ticked off) (so far|already|)
  (what|which) phases (are|have been|were) (already|) (done|finished|completed|complete|over|performed|covered|behind us|carried out|seen) (so far|already|)
  (what|which) phases (have|) (already|) (happened|occurred|taken place|passed|finished|gone by|ended) (so far|already|until now|)
  (what|which) phases (have we|did we|we have) (already|) (done|do|completed|finished|been through|gone through|covered|passed|seen|go through) (so far|)
  (completed|finished|past|earlier|previous|prior|done) phases (so far|)
  phases (so far|done|completed|finished|done so far|until now|already done|to date|behind us)
  (list|name|give|show|run through|go over|go through) (the|all the|) (completed|finished|past|earlier|previous) phases
  (list|name|give|show) (the|all the|) phases (so far|we have done|already done|that are finished|completed so far|that have happened)
  (summarise|summarize|recap|review|describe|go over|run through|sum up|walk through|narrate|outline) (the operation|what have happened|what we have done|everything|things|the progress|the events) (so far|up to now|until now)
  (summarise|summarize|recap|sum up) (the operation|it|what happened|)
  (give|can i have|i need|show|) (a|the|) (summary|recap|rundown|timeline|history|overview|story|log) (of the operation|of events|of the phases|) (so far|up to now|until now|)
  (catch up|fill in|bring up to speed|get up to speed|bring up to date|what did i miss|what have i missed|story so far|progress so far|operation so far)
  (catch up|fill in|bring up to speed|update) on (the operation|what have happened|what i missed|what have been done) (so far|)
  what (came|happened|did we do|was done|phases came|was) before (this|this phase|now|the current phase|i arrived|i came in)
  (what|which) (was|were) the (previous|earlier|preceding|prior) (phase|phases)
  (what|which phase) (did we just|have we just|just) (finish|finished|do|complete|completed)
  how many phases (are done|have we done|have been completed|are finished|have we completed|so far)
  (in what order|what order|what sequence) (have the phases|did the phases|have things) (happened|go|come|occurred) (so far|)
  what (is|was|have been) the (sequence|order|course|timeline|history) (of phases|of events|of the operation|) (so far|until now)
  (what|which) phases did we (go through|pass through|get through|do|complete|cover) (to get here|to get to this point|before this|earlier|already)
  what have (already|) been (taken care of|dealt with|seen to|ticked off|checked off|achieved|carried out|finished|got through) (so far|already|)
  (walk through|talk through|take through|go over|explain|describe|list) (what have happened|what we have done|what have been done|the operation so far|everything so far)
  (what|which) (work|tasks|things|activities|events|milestones) (have been done|are done|have happened|have we completed|took place) (so far|already|until now)
  how (did we get here|have the operation gone so far in terms of phases|did the operation unfold so far)
  (recap|summary|timeline|history|rundown|operation history|operation summary|timeline so far|operation recap|what so far)
  (what|which) phases are (over|past|through|out of the way|behind us|in the past|complete|done|finished)
  (give|what is) the (history|story|course|timeline) of (this|the) operation
  (list|name) the phases (performed|completed|done|seen|carried out|we have been through) (in order|so far|)
  (what|which) phases (have come|came|were|have been) before (this|this one|now)
instrument_history: |
  (what|which) instruments (have been|were|have already been) (used|seen|in use|needed) (so far|already|until now|earlier|in the operation|up to now|)
  (what|which) instruments (have we|did we|we have) (already|) (used|use|needed|seen) (so far|already|until now|earlier|)
  instruments (used|seen|) (so far|until now|already|to date)
  (list|name|give|show) (the|all the|every) instruments (used|we have used|seen|that have been used) (so far|until now|up to now)
  (what|which) instruments have (appeared|come up|shown up|featured) (so far|)
  what have we used (so far|until now|already)
elapsed: |
  how (long|much time|many minutes|many hours) have we been (operating|going|at it|at this|working|in here|running|in theatre|in the operation|here|going for|on this operation) (so far|now|)
  how (long|many minutes) have (the operation|this operation|it|this|the video|the recording) been (going|going on|running|under way|underway|in progress|on|going for) (so far|now|)
  how (long|much time|many minutes) have (the operation|this operation|it|this|the whole thing) (taken|lasted|run|gone on|been) (so far|until now|up to now|already|)
  how (much time|long|many minutes) (have|) (passed|elapsed|gone by|gone|is gone|been used) (so far|since the start|since we started|since we began|in the operation|)
  how (long|much time|many minutes) (is it|have it been|) since (we started|we began|the start|the beginning|the operation started|the operation began|kick off|we got going)
  how (long ago|many minutes ago) did (we|the operation|this operation|it|this) (start|begin|get going|kick off|get under way)
  (when|what time) did (we|the operation|this operation) (start|begin|get going|kick off|start operating|start the operation)
  how (many minutes|long|much time) (in|into the operation|into this) (are we|is this|we are|is it) (now|)
  how far (in|into the operation) are we (in minutes|time wise|in time|timewise)
  (elapsed|elapsed time|time elapsed|minutes elapsed|running time|run time|runtime|time in|minutes in|time since start|time since the start|time on the clock) (so far|)
  (time|duration|operating time|operative time|operation time|total time|operation duration|minutes|how long|time used|time spent|time taken|operation length|theatre time) (so far|until now|up to now|to this point)
  (what is|give|show) (the|our) (elapsed|running|total elapsed|current operating|elapsed operation|current operative) time (so far|now|)
  (what is|give) the (operating time|operative time|duration|operation duration|time|length of the operation|total time) (so far|until now|up to now|since the start|elapsed)
  what (is on the clock|do the clock say|is the clock at|is the operation clock showing|do the timer say|is the timer at|minute are we at|minute of the operation is this)
  how (long|much time) have we (spent|used|taken|put in) (so far|operating|on the operation|in total|overall|altogether|already)
  how long (we have been|the operation have been|it have been|this have been) (going|operating|running|going on|at it)
  have (we|the operation|it) been (going|operating|running|at it) (for|) (more than|over|longer than|) T (yet|already|)
  (have it been|are we past|have we passed|have we hit) T (yet|already|)
  (time|minutes) (gone|gone by|passed|used|used up|so far|into the operation|on the operation so far|since we started|since the beginning)
  how (much time|many minutes|long) have we (burned|used up|clocked|logged|racked up|been in for|been under way|been on the go|been in this operation|been busy) (so far|already|)
  how (long|many minutes) (have it been|is it so far|so far|in are we|have this gone on|have we gone) (now|)
  (how long|how many minutes) (since|from) (the start of the operation|the operation start|we went in|the video started|the recording began) (until now|)
  what is the (operation|total|current) (time|duration|length|runtime) (at this point|so far|until now|now)
  what is the (elapsed|total elapsed) (operative time|operating time|operation time)
  how (long|many minutes) (are we in|in are we|so far|have it been|have we been going|have we been operating)
pace: |
  (are we|is we running|is the operation|is this operation|is it|is this|are things) (running|going|) (late|behind|behind schedule|over|over time|long|slow|slowly|overdue|delayed)
  (are we|is the operation|is this operation|is it|are things) (running|) (on time|on schedule|on track|on pace|ahead|ahead of schedule|early|to schedule|to time|ahead of time|on target)
  (are we|is we|is the operation|is this operation|is this|is it|is this one) (going|running|moving|progressing|) (slower|faster|quicker|longer|shorter) than (usual|normal|average|expected|typical|most|planned|it should)
  (is this|is it|is the operation|are we|is we|is this operation) taking (longer than usual|too long|longer than normal|longer than expected|more time than average|unusually long|longer than it should|ages|forever|a long time|less time than usual)
  (are we|is the operation|) (ahead or behind|behind or ahead|fast or slow|early or late|on time or late|slower or faster|ahead of or behind) (schedule|than usual|today|)
  (is this|is it) (a|an) (slow|fast|quick|long|unusually long|unusually slow|short|longer than average|slower than usual) (operation|one)
  how (is|about) (the|our|we) (pace|timing|speed|tempo|pacing) (today|so far|looking|compared to usual|)
  what is (the|our) (pace|speed|tempo) (like|so far|compared with normal|)
  how (are we|is the operation|is we) (doing|going|tracking|looking) (for time|on time|time wise|timewise|against the clock|against the schedule|compared to average|in terms of time|pace wise)
  how do (this operation|our time|the pace|this|we|the duration|our speed) compare (to|with|against) (usual|the average|a typical operation|normal|other operations|the norm|the usual time)
  (pace|pace check|on schedule|on time|running late|behind schedule|on track|slower than usual|running behind|running over|faster than average|overrunning|any delay)
  is (the|our|this) (pace|speed|timing|duration|tempo) (normal|usual|typical|average|as expected|ok|slow|about right|good|unusual|slower than usual) (so far|for this operation|)
  (are we|is the operation|is we) (making good time|keeping to time|keeping pace|keeping up|falling behind|lagging|dragging|dragging on|overrunning|losing time|going quickly|going fast|being slow|flying|slow today)
  (are we|is the operation) (going|moving|progressing|running) at (a|the) (normal|usual|typical|good|expected|average) (pace|speed|rate)
  (will we|are we going to|is the operation going to|will the operation|are we likely to) (overrun|run over|run late|finish late|finish on time|finish early|go over time|run long|take longer than usual)
  how (far|much) (behind|ahead|late|behind schedule|ahead of schedule|slower than usual|over time) (are we|is the operation)
  (are not we|are we not|we are not|is not the operation|is not this|we are) (running late|behind|on schedule|slower than usual|taking too long|on time|running behind) (are we|)
  (whether|) (we are|the operation is|this is) (on schedule|running late|behind|slower than usual|on track|taking longer than normal)
  (have we|have the operation) (been slow|been quick|fallen behind|taken longer than usual|been slower than average|overrun) (so far|)
  (compared to|compared with|relative to|versus) (usual|a typical operation|the average|normal) (are we slow|how are we doing|is this fast|how is the pace|are we behind)
  do (this|it|the operation) (seem|look|feel) (slow|slower than usual|fast|long|quicker than normal)
  (is it|is this|are we|is the operation) taking (longer|more time|less time) than (it normally do|it usually do|we usually do|we normally would|is typical|you would expect|most operations|other operations)
  are we (ahead of|behind|about|) where we (would usually be|should be|normally are|would normally be|ought to be|expected to be) (by now|time wise|at this point|)
  (are we|is we) (keeping|sticking) to (the usual timings|the schedule|the expected time|the timetable|the normal pace|the plan time wise)
  is (progress|the progress|our progress|the timing) (normal|slow|typical|on track|as expected|slower than usual|quicker than usual) (for this point|so far|)
  is this (operation|one) (longer|shorter|slower|quicker|faster) than (your|the|an|a) (average|typical|usual|normal) (operation|one)
  (are we|is we) (taking our time|dawdling|racing|rushing|speeding along|moving along quickly|going at a good rate|slow|fast|quick) (today|)
  (are we|is everything|are things|is it) (ok|alright|fine|good|doing ok|doing well|going well) (for time|on time|time wise)
  (how are we|how is it|how is the operation) (on|for|with) (time|schedule|pace|timing)
  (is there|do we have|are we looking at|have there been) (a|any) (delay|overrun|hold up|slippage) (so far|today|)
  is (this|the) operation on the (long|slow|short|quick|fast) side
ends_within: |
  (will|can|could|should|might) (we|it|the operation|this|this operation|you) (be done|finish|be finished|be over|end|wrap up|be complete|be wrapped up|be through|conclude) (in|within|inside|in under|in less than) T
  (will|can) we (be out|be out of here|get out|be out of theatre|get this done|finish up|make it|be free|finish the operation|get it done) (in|within|inside|inside of) T
  (are we|is it|is the operation|is this|is we) (going to|likely to|expected to|on track to|about to|able to|on course to) (finish|be done|end|be over|wrap up) (in|within|inside) T
  (what is|what are) the (chance|chances|odds|probability|likelihood) (that|) (we finish|we are done|it ends|the operation ends|we will be done|this is over|we will finish) (in|within|inside) T
  (what is the|what are the|any|is there a|is there any|) (chance|chances|odds|probability|likelihood|hope) of (finishing|being done|ending|wrapping up|the operation ending|completion|us finishing) (in|within|inside|in under) T
  (any chance|chance|odds|probability) (we|it|this|the operation) (finish|are done|is over|ends|wraps up|will be done) (in|within) T
  how (likely|probable|realistic|confident are you|sure are you) (is it|are we|) (that we finish|to finish|to be done|that the operation ends|we will be done) (in|within) T
  is it (possible|likely|realistic|feasible|reasonable) (to finish|to be done|that we finish|we will be done|to expect to finish|that it ends) (in|within) T
  (done|finished|over|finish|out|ending|ends|end|wrapped up|finishing|complete) (in|within|inside|in under) T
  (within|under|less than|in under) T (left|to go|remaining|)
  (is there|do we have|are there|have we got|is it) (less than|under|more than|over|at least|no more than|at most|only) T (left|to go|remaining)
  (will|is|do) (it|this|the operation|the rest|we) (take|going to take|need|last|run|go on for|be) (more than|less than|longer than|under|another|over|at least another|more than another) T (more|from now|)
  (is|will|would) (T|another T|T more) (be|) (enough|sufficient|enough time) (to finish|to finish the operation|to be done|)
  (will|are) (we|it|the operation) still (be|) (going|operating|running|here|going on|in theatre) (in|after) T
  will (the|this) (theatre|room|table) be (free|available|empty|clear) (in|within) T
  (in|within) T (will we be done|will it be over|are we finished|will the operation have ended|can we finish)
  (will we|will the operation) (be done|be over|have finished|have ended) T from now
  (whether|) (we will|we can|the operation will|it will) (be done|finish|end|be over) (in|within) T
  (will not we|will we not|we will not|can not we) (be done|finish|be finished) (in|within) T (will we|)
  (i have|i have got|there is) (a meeting|clinic|to leave|to go|another operation) in T (will we be done|can we finish|will it be over) (by then|in time|)
  (can|could) (the next patient|the next operation) (come in|start) (in|within) T
  are we (within|less than|under|more than) T (of|from) (the end|finishing|being done)
  (are we|is it|is the operation) (done|finishing|ending|over|finished) (in|within) T
  (could|will|can) we be (closing|closing up|wrapping up|finishing|heading out) (in|within) T
  (in T we are done|T to go|T left|T more|another T|T enough|only T more|T to finish)
  is it (likely that|true that|realistic that) (we will be done|we finish|it will be over|the operation will end) (in|within) T
  is the (end|finish) (less than|under|within|more than) T (away|off|from now)
  (can i count on|can i expect|can we bank on|should i plan on|can i promise) (being done|finishing|the room|the end|us finishing) (in|within) T
  (is|how likely is) (a finish|the end|completion|finishing|being done) (in|within) T (realistic|likely|possible|on the cards|doable|)
  (think|reckon|suppose) (we will be|it will be|we can be) (through|done|finished|over|out) (in|within) T
  will the operation be (completed|concluded|ended|done) (in|within|inside) T
  (is it fair|is it reasonable|am i ok) to (say|promise|tell the ward|tell the family|expect|assume) (we will be out|we will be done|it will be over) in T
  (whether|) (we will be|it will be|we are|we can be) (done|finished|out|over) (in|within) T
  what is the (likelihood|chance|probability) (this|it|the operation) (wraps|wraps up|ends|finishes|is done) (in|within) T
happened: |
  (have|is|was) X (been|) (done|completed|finished|performed|carried out|started|begun|over|complete|reached) (yet|already|)
  (have|did) X (already|) (happened|happen|occurred|occur|taken place|take place|start|begin|finish|come up|ended) (yet|so far|already|)
  (have we|did we) (already|) (done|do|started|start|finished|finish|completed|performed|perform|reached|got to|get to|begun|had|been through|passed|gone through) X (yet|already|)
  (have we|did we) (already|ever|) (used|use|needed|need|seen|see|brought in|picked up|put in|inserted|applied|taken out|switch to|fired|introduced) X (yet|at all|so far|at any point|in this operation|today|earlier|)
  (have|was|were) X (been|ever|already|) (used|seen|needed|in use|introduced|inserted|applied|brought in|deployed|employed|placed|put in|utilised) (yet|at all|so far|at any point|already|at some point|)
  (have|did) X (appeared|appear|shown up|show up|come out|come in|gone in|made an appearance|get used|come into play|been in|been on screen|been out) (yet|at all|so far|)
  (have we|did we|have|was|is|are|were) X (yet|already)
  (have we|did we|have|was|were) X
  X (done|finished|started|used|happened|complete|completed|over|seen|been used|begun|been done) (yet|already|so far|at all|)
  (X yet|X already|any X yet|any X so far|used X|done X|started X yet|done with X|past X|any use of X|any sign of X yet)
  (are we|is we) (already|) (past|done with|finished with|through|through with|beyond) X (yet|already|)
  (was there|have there been|did you see|have you seen|did we do) (any|a|an|) X (yet|so far|at all|earlier|)
  (is|are) X (already|) (behind us|out of the way|over with|in yet|on yet|out yet|in place yet|done with)
  (have not|did not) (we|) X (happened|been done|been used|started|happen) (yet|already|)
  (have not we|have we not|did not we|did we not) (done|used|started|use|do|finished) X (yet|already|)
  (have X not|is X not|was X not|is not X|X have not|X is not) (been done|done|started|used|been used|happened|finished) (yet|)
  (we have not|we have|we did|we did not|we already) (done|used|started|use|finished|did) X (yet|already|have we|did we|)
  (whether|) X (have|was|is|have already) (happened|been done|been used|started|done|used|finished|taken place) (yet|)
  whether we (have|) (used|did|done|started|finished|reached) X (yet|already|)
  (did i miss|have i missed|did we skip) X
  (did we|have we) (get|got|gotten|make it|made it|moved on) (to|round to|as far as) X (yet|)
  (X used|X done|X finished|X started|X complete|X happened|X over|is X over|is X done|is X complete|is X finished|was X used|was X done|are we past X|did X happen|have X happened)
  (was|were) X ever (in the picture|on screen|in view|visible|in the field|in play|out|required)
  (have|did) we (had|have|get|got|bring|brought) X (out|in|done|out of the way|over|going) (yet|already|at all|)
  (have|did) X (featured|feature|been involved|been part of it|gotten underway|got under way|kicked off|commenced|come up) (yet|at all|so far|)
  (did|have) we (need|needed|use|used|resort to|reach for|reached for) X (at some point|at any point|at all|ever|earlier)
  (have there been|was there) any X (use|usage|activity|) (so far|yet|at all|)
  (confirm|check|verify) (that|) X (was used|have been done|is done|have happened|took place|have started)
  (did we finish|have we finished|did we complete|have we completed|did we start|have we started|did we do|have we done|did we use|have we used) X
  (is|are) X (out of the way|behind us|over|done|finished|complete|completed|in|out|on yet|taken care of)
  (no|still no) X (yet|so far)
  whether (we have|we|we ever|we already) (used|did|use|started|finished|have done) X (at all|yet|already|)
  (was|were|have) X (used|been used|needed|seen|done|performed) in (this|the) operation
started: |
  (when|what time|at what time|at what point|at which minute|how long ago|how far in) did X (start|begin|commence|kick off|get going|get under way|get started|happen|take place|occur)
  (when|what time|at what point|how long ago|how many minutes ago|how many minutes in) did we (start|begin|commence|get to|reach|move on to|enter|go into|start on|do|switch to|move to) X
  (when|what time|at what point|how long ago) did we (first|) (use|start using|bring in|pick up|introduce|insert|see|put in|begin using|need|apply) X
  (when|what time|at what point|at what minute|how long ago) (was|were) X (first|) (used|seen|introduced|started|begun|inserted|brought in|done|performed|initiated|applied|picked up|placed|visible)
  (when|at what time|at what point) did X (first|) (appear|show up|come in|come out|go in|come into view|come into play|enter|get used|come on screen)
  (when|what time|at what point|how long ago) (was|were|did we|did) X
  X (start|start time|starting time|started when|began when|onset|first used|first seen|first appearance|start timestamp|first use|started at|began at what time)
  (start|start time|starting time|onset|beginning|first use|first appearance|timestamp|start point) (of|for) X
  (what was|what is|give|when was|show) the (start time|starting time|onset|first use|first appearance|timestamp for the start) (of|for) X
  (when was|what time was) the (start|beginning) of X
  what (was|is) X start time
  (when|what time|at what point) (X|we) (started X|began|started|was first used|first appeared|first used X|was started)
  (when|what time) was the first time (we used X|X was used|X appeared|we saw X)
  since when (have we been|are we|have) (in|using|doing|on|) X
  how (long|many minutes|far) (into the operation|in|after the start) (did X start|did X begin|was X first used|did we start X)
  how long (is it|have it been|) since (X started|X began|we started X|the start of X)
  at what timestamp (did|do) X (start|begin|first appear)
  (at what timestamp|at what mark|at what point in the video|what timestamp) (do|did) X (begin|start|first appear|come in)
  when did (we|X) (make its first appearance|first come across X|first reach for X|first get X out|get going on X|get started on X|embark on X|first show)
  when was it that (X began|X started|we started X|we first used X|X first appeared)
  (first time|earliest time|time|moment) (X seen|X was used|X appeared|X started|X began|we started X|we first used X)
  X (when did that start|when did it start|when did it begin|when was it first used|what time did that begin)
  when (was|were) X first (employed|utilised|deployed|needed|required|picked up|brought out|on screen)
time_spent: |
  how (long|much time|many minutes|many seconds) did X (take|last|go on|go on for|run|run for|take us|take up|end up taking) (in total|altogether|)
  how (long|much time|many minutes) (did we|have we) (spend|spent|take|taken|work|put) (on|in|with|doing|for|using|over|) X (so far|in total|)
  how (long|much time|many minutes) (was|were|have been|is) (spent|used|taken|devoted|taken up) (on|in|with|to|for|by|using|) X (so far|)
  how (long|many minutes|much time|much) (was|were|have) X (been|) (used|in use|on screen|in view|visible|active|in|out|in play|used for|present|on) (so far|in total|for|altogether|)
  (how long|for how long|how many minutes|how much) (did we|have we) (use|used|been using|have|had|hold) X (for|so far|in total|)
  how (long|many minutes) have X (been going|been going on|taken|lasted|been running|been under way|been taking|gone on|been) (so far|for|now|)
  how (long|many minutes) (have we been|were we|was we) (in|on|doing|at|working on|busy with|) X (for|so far|now|)
  how (long|many minutes) (was|were) X
  how (long|much time) did it take (us|) (to|to do|for|to finish|to complete|to get through) X
  how (long|much time) did (we|X) (need|X) (for X|)
  X (duration|total time|time spent|usage time|time so far|took how long|time used|length|minutes so far|total duration|time in use|usage|lasted how long|time taken|elapsed time|minutes used|time)
  (duration|length|total time|time spent|time taken|minutes spent|usage time|total duration|elapsed time|total minutes|total use) (of|on|in|for|with) X (so far|)
  (time|minutes) (on|in|with|using|spent using|spent doing) X (so far|)
  (what was|what is|give) the (duration|length|total time|time spent|usage time|total duration|cumulative time) (of|on|for|in|with) X (so far|)
  (total|cumulative|overall) X (time|use|usage|duration|minutes) (so far|)
  how (long|much time|many minutes) (X took|X lasted|we spent on X|X was used|X was in use|X have taken|we used X|X have been used)
  how much (X time|time went into X|time went on X|of the operation was spent on X|X use|time in X) (so far|have there been|)
  (how long did X last|how long did X take|how long was X|duration of X|X duration|time in X|time on X|length of X|how long X took|X how long did it take)
  how (many minutes|much time) did X (eat up|use up|consume|require|cost us|account for|occupy|take up)
  (time|minutes) (invested in|devoted to|used for|used on|given to|logged for|needed for|that went into) X (so far|)
  (how long|how much time) (for|on|in) X (so far|in total|altogether|until now)
  (how long|for how long) (have|was) X (been|) (out|in action|at work|deployed|in the field|inside|in the picture|running) (so far|in total|)
  X (how long did that take|how long have it been going|how long was it used|how long so far|how long did it last)
  how (long|much time) (have we spent|did we spend) (achieving|performing|working on|carrying out|getting|making) X
time_until: |
  (when|how soon|what time|at what point|in how many minutes) (will|do|should|is) X (start|begin|going to start|happen|come|come up|kick off|take place|due|expected|likely to start|commence|occur|starting|coming)
  (when|how soon) (will|do|are|can|would) we (start|begin|get to|reach|do|move on to|going to start|be doing|move to|be at|starting|get on to|going to do|) X
  (when|how soon|in how many minutes) (will|is|are) X (be|going to be|) (needed|required|used|wanted|called for|brought in|in use|introduced|inserted|placed) (next|)
  (when|how soon) (will|do|are|might) (we|i) (need|use|want|going to need|ask for|be using|bring in|switch to|call for|require|see|be needing) X (next|again|)
  (when|how soon) (will|do) X (appear|come in|come out|show up|go in|come into play|be up|be needed again|come back)
  (when|how soon) (should|do|must) (i|we|the nurse) (get|have|need to have|need to get) X (ready|prepared|loaded|open|to hand)
  (when|how soon) (should|do) (i|the nurse) (prepare|open|load|expect|hand over|pass|ready|fetch) X
  (when|how soon|how far off|how far away) (is|are) X (due|coming|coming up|expected|from now|)
  how (long|much longer|many minutes|much time|many more minutes|far|soon) (until|before|to) X (starts|begins|is needed|comes up|happens|is used|is due|comes in|is required|)
  how (long|much longer|many minutes|much time|soon) (until|before) (we|i) (start|begin|get to|reach|need|use|do|are at|move on to|want|ask for|switch to|) X
  how (long|much time|many minutes) (do i have|do we have|have i got|is there|is left|left|to go|is it|will it be|remains) (until|before) (X|X starts|we need X|X is needed|the start of X)
  how (close|far|near|far away|far off|many minutes away) are we (to|from) (starting|needing|) X
  (time|minutes|countdown|eta|wait|time left|time remaining|estimated time|lead time) (to|until|before) X (starts|is needed|)
  (eta|what is the eta|any eta|expected start|predicted start time|estimated start) (for|of|on|) X
  X (eta|when|how soon|in how long|due when|coming soon|needed when|starts when|countdown|how long until|soon|needed soon|how far off|in how many minutes)
  (is|are|will) X (coming up|coming|starting|due|needed|be needed|start|begin|going to be needed|happening) (soon|shortly|any time soon)
  (will|do|are) (we|i) (need|going to need|be using|start|get to|be needing) X (soon|shortly|later|)
  (is|are) X (about to start|imminent|far off|far away|still to come|a long way off|about to be needed|close)
  (are we|is we) (close to|near|nearly at|almost at|about to start|approaching|about to use|about to|getting close to) X
  (when|how soon) (X will|we will) (start|be needed|need X|begin|get to X|start X|reach X|be used)
  when (X starts|X begins|X is due|X is needed|we need X|to expect X|can i expect X|can we expect X)
  (predict|estimate|what is) the (time|wait|minutes) (until|before|to) X
  how long (until|before) X (goes in|comes out|is up|kicks off|gets going|gets under way|is called for|is brought in|happens|comes round)
  (do i have|do we have|is it|will it be) (long|much time|a while) (until|before) (X|we need X|we want X|X starts)
  when (are|is) we (likely|expected|due|going) to (need|call for|start|reach|get to|use|want) X
  when will we (get round to|get around to|be getting to|come to|arrive at|be onto|progress to|be moving on to) X
  how (long|much time|many minutes) (have we got|do we have|is there|to go) (until|before) X
  X (when will it be needed|when do that start|how long until we need it|when is it due|when will we get to it)
  when will X (happen|be happening|take place|be starting)
  when will X
  (how long|time|minutes|how soon) (until|before|to) (X|the next X|the next X use|the next use of X)
# Whether a label is the current one, or the next: the answer names the one that is.
label_current: |
  (are we|is we|is the operation) (in|at|on|doing|using|holding|in the middle of|working on|) X (now|at the moment|currently|)
  (are we|is we) still (in|on|doing|using|at|) X
  (is|are) X (in use|being used|visible|on screen|in view|in the picture|happening|under way|going on|in progress|active|present|ongoing) (now|at the moment|currently|)
  (is|are) X still (going|in use|going on|on screen|under way)
  is (this|that|it|the current phase) (a|still|) X (now|)
  (can you see|do you see) (a|) X (now|on screen|)
  X (now|in use|on screen|visible|in view now)
label_next: |
  (is|are|will) X (be|coming|up|needed|) next
  (is|will) the next (phase|instrument) (be|) X
  (do|will) X (come next|follow this|come after this)
  (X next|are we doing X next|do we need X next|will we use X next)
# The rest are refused. First, questions that are close to those above but ask for something else.
unsupported: |
  what (comes|happens|is|follows|phase is|phase comes|came|was|happened|do we do) (after|before|during) X
  (what|which phase) (follows|precedes|preceded|followed) X
  (what|which) (instruments|instrument) (are|is|were|was|will be|do we) (used|needed|required|need|use) (for|in|during|after|with) X
  (instruments|what do we need|what should i prepare) for X
  how long (do|should|would|will|is) X (usually|normally|typically|on average|generally|) (take|last|going to take|supposed to take)
  (what is the|) (average|usual|typical|normal|expected|median) (duration|length|time) (of|for) (X|this phase|this operation|a phase|the next phase)
  how long (do|should) (this operation|the operation|this phase|an operation|it|this kind of operation) (usually|normally|typically|on average) (take|last)
  how (much longer|long|much time|many minutes) (is left|left|remains|to go|remaining) (in|for|of|on|with) X
  how much longer (will|is|do) (X take|X last|X go on|X be used|we need X|we be in X|X going to take)
  (how much longer|time left|time remaining|remaining time) (for|in|on|with) X
  (when|what time|how soon) (will|did|do|is|was) X (end|finish|be over|stop|be finished|over|finished|completed|going to end|removed|taken out|put away)
  (when|what time) (will|did|do) we (finish|stop|complete|stop using|be done with|finish with|end) X
  how long (until|before|since) (X ends|X is over|X is finished|X finishes|the end of X|we finish X|X ended|X is done|X finished)
  (X end time|end of X|X time left|X finish time|X remaining|is X nearly done|is X almost over|are we nearly done with X)
  (when|how long ago) (was X last|did we last) (used|seen|use X|see X)
  how (many times|often|frequently) (was X used|did we use X|have X been used|did X happen|have we changed instruments|did we switch|have X appeared|did we go back to X)
  how many (X|instruments|phases|operations) (were used|are there|did we use|do it have|are there in total|have been placed|were applied|do we need)
  (was|were|did|have) X (used|happen|done|been used|repeated|come) (twice|more than once|again|before X|after X|during X|first|in this phase|in the last phase)
  (was|is|did) X (slower|faster|longer|shorter|quicker|take longer|taking longer|too long|too slow|quick|slow|late) (than usual|than normal|than average|than X|)
  (is|was|did) (this phase|the last phase|the previous phase|the current phase) (slower|longer|taking longer|take longer|faster|running late|slow|dragging|taking too long) (than usual|than normal|)
  (which|what) (phase|instrument) (took|was|is|was used|have taken|will take|will be) (the|) (longest|shortest|most|least|slowest|fastest|hardest|quickest)
  how long (have we been in|have we been on|have we spent on|did we spend on|did we spend in|have we been doing) (this|the current|the last|the previous|each|that) phase
  how long (have|did|was) (this|the current|the last|the previous|each|the first|that) phase (been going|take|taken|lasted|last|been running|) (so far|)
  (when|how long ago|what time) did (this|the current|the last|the previous|that) phase (start|begin|end|finish)
  (time|duration|elapsed time|time spent|time so far|minutes|start time) (in|of|on|for) (this|the current|each|every|the previous) phase (so far|)
  how long (will|is|do) the (next|last|final|following) phase (take|last|going to take|be|)
  (when will|when do|how long until) the (next phase end|next phase finish|last phase start|final phase begin)
  (will|can|is) (this phase|the current phase|X|the next phase) (end|be over|finish|be done|start|begin|be needed|going to end) (in|within) T
  (will|can) we (finish this phase|be done with this phase|move on|start X|need X|get to X|finish X|reach the next phase) (in|within) T
  (did|was|have) X (take|last|used for|used in the last|been going for|start) (more than|over|under|) T (ago|)
  (what|which) (phase|instrument|instruments) (was it|were we in|was in use|were used|was on screen) (T ago|at T|after T|T in)
  (what|which) (phase|instrument|instruments) (will we be in|will it be|will be in use|will we need) (in|after|within) T
  what (happened|have happened|did we do|will happen|was going on|happens) (in the last T|T ago|in the first T|in T|at T|over the past T)
  (are we|is the operation) (T|more than T) (late|behind|ahead)
  (will|can) (we|it|the operation) (be done|finish|be over|end) (by|before|in time for) (lunch|noon|lunchtime|tonight|midday|dinner|the end of my shift|the meeting|then)
  (what|which) (is|was|will be|comes) the (last|final|first|second|third|penultimate) (phase|instrument) (of the operation|used|)
  what (comes|is|happens) (after the next phase|after next|two phases from now|last|first|at the end|at the start)
  (what|which) is the phase after (next|the next one)
  (what|which) (instruments|instrument) (are not|is not|have not been|were not|will not be|are no longer|have we not|do we not|was never) (in use|used|visible|needed|being used|need|on screen) (yet|next|)
  (what|which) (phase is not|is not|phase are we not|phase will not be|do not come|will not happen) (next|in|happening|the current phase|now)
  (what|which) (phases|phase) (were|was|did we|have been|will be|can we) (skipped|repeated|skip|missed|repeat|left out)
  (what|which) (instrument|instruments) (was|were|did we) (used last|just used|use before this|used before|just put down|used first|in the last phase|removed|taken out)
  (what|which) instruments (are left|remain|will be needed for the rest of the operation|are available|are on the tray|do we own|exist|are missing)
  (when|how long until|how soon) (will|do|is) (the next instrument|the instrument|we change instruments|this instrument|an instrument) (needed|be needed|change|come out|)
  how long (have|was|will) (this|that|the|each) instrument (been in use|used|been used|be used|be in)
  (what are|list|name) (all the|the) phases (of this operation|in order|of an operation|)
  (what is|what are|explain|define|describe|what do you mean by|tell about|what happens in|what is the purpose of|what is the point of) (a|) X (for|used for|)
  (where|which side|which hand|in which hand|how deep|what size|what colour|what brand|what type|how big) is X
  (who|which surgeon|which nurse) (did|is doing|used|is holding|performed|will do|started) (X|this phase|the operation|the next phase)
  (how do you|how do i|how to|how should i|how did we|how do we) (do|use|perform|hold|start|finish|speed up) (X|this|this phase|the next phase|the operation)
  (X|is X|about X|is X on|is X off|X X|X or X|X then X|is there X|what about X|how is X|how was X|how did X go)
  (did we use|have we done|when did we start|how long did we use|when will we need) X (or|after|before|with|during) X
  what (percentage|percent|fraction|share|proportion) (of the operation|of the time|of this phase) (is done|was X|is left|is complete|was spent on X)
  how long (was|did|is|will) the (last|previous|next|other|first|morning) operation (take|last|be|)
  (what|who|which) is the next (operation|patient) (on the list|today|)
  (what|which) (operation|kind of operation|type of operation) is (this|being performed|it)
  (what time is it|what is the time|what is the date|what day is it|how long is the video|how long is this recording|what is the total length of the video)
  (when did|how long did|when will|how long was|have|did|was|when was) (it|that|that one) (take|start|be needed|used|happen|been used|last|begin|first used)
  (when|how long|how|what|why|which|time|how many|yes|no|is it|did we|done|start|how much|where|now)
  (stop|start|pause|play|rewind|skip|save|record|zoom|delete|cancel|end|finish) (the video|the recording|this|the operation|X|this phase|to the next phase|the timer)
  (pass|hand|give|get|bring|fetch|remove|use|prepare|open) (X|a X|another X) (now|)
  (remind|alert|warn|notify|set a timer|call|wake) (in T|for T|when X starts|when we are done|before the end)
  (if|suppose|assuming|what if|unless) we (skip X|hurry|stop now|convert|go faster|had started earlier) (how long is left|when will we finish|what comes next|will we be done in T|)
  (how long until|when is|when will|time until) the next phase (is over|over|be over|ends|is done|be finished|finishes)
  (when|how soon) (will|was|is|did) X (be|get|) (replaced|changed|cleaned|sterilised|removed|taken out|withdrawn|counted|swapped|put down|invented|checked|serviced|cancelled|repeated)
  (where is we|where is everyone|where did we go|who is we|is we here|is we late|is we tired|is we ready|is we there)
  (is|was) (X|this phase) (on track|on schedule|on time|behind schedule|running late|overdue|running long|ahead of schedule)
  how (much|many) (more|) (X|operations) (is|are) (left|remaining|to go) (today|on the list|)
  (do not|never|stop) (tell|show|give|telling) (the next phase|the time left|the current phase|the instruments|what is next)
  (do|did) we (really|even|) (need|have) to (do|use) X
  (how long will X take|how long is X going to take|how long will we need X|how long will X be used|how long will X last|how long should X take|how long do X take)
  (when did X end|when did X finish|when will X end|when will X be done|when was X finished|when will X be over|when did X stop)
  (what|which) phase (was|is|will) X (used in|be used in|needed in|part of|in|belong to)
  (where did|where do|where will|what did|what do|what will) X (come from|go|show|do|find|look like|reveal|mean)
  how long (have|was) X (been there|there|been growing|been broken|stay in|take to set)
  (how long|how big|what time) is the next operation
  what will be (happening|going on|in use|on screen) (in|after) T
  (when was|when did we start|how long was|have we done) the (second|third|last|other) X
  what is (left|next) on the list (today|for today|)
  (what is an operation|what is an operation for|what do the operation involve|explain the operation|what is a phase for)
judgement: |
  is (it|this|that) (safe|ok|okay|wise|risky|dangerous|appropriate|too early|advisable|alright|necessary) to (cut|proceed|continue|X|start X|use X|move on|stop|finish|go on|remove X|divide it) (now|here|yet|)
  (should|must|ought|shall) (we|i) (X|start X|use X|skip X|stop|convert|continue|proceed|move on|cut|hurry|slow down|speed up|abort|switch to X|do X|redo X|call for help|be worried|be using X) (now|here|next|yet|)
  (can|may) (we|i) (X|start X|use X|skip X|cut|proceed|move on|remove X|stop|go ahead) (now|yet|safely|here|)
  what (should|must|ought) (we|i) (do|cut|avoid|watch out for|have done|be careful of|remove|try|do differently|look for) (now|next|here|about this|)
  (what|which) (instrument|instruments) (should|must|ought to) (be removed|be avoided|come out|we use|i use|be replaced|we have used|be changed|we remove|be taken out|be used) (here|now|instead|)
  (what|which) (is the|) (best|right|correct|safest|better|ideal|wrong|proper) (instrument|phase|approach|technique|way|move) (for this|to use|here|now|next|)
  (was|is|were|are|have) X (been|) (done|performed|used|placed|applied|held|) (correctly|properly|well|safely|right|badly|adequately|successfully|completely|fully|too early|too much|wrongly)
  (was|is|are|were) X (safe|adequate|good|ok|successful|necessary|secure|enough|difficult|correct|sufficient|normal|clean|intact|the right choice|working|broken|sterile|too close|sharp|hot)
  (did|is|are|was) we (do|doing|use|using|make|making) (a good job|well|it right|X correctly|the right instrument|a mistake|any errors|the wrong thing|ok|the right thing|anything wrong)
  (is|was) (the operation|this|it|everything|this phase) (going|) (well|ok|badly|smoothly|successful|a success|normal|difficult|safe|alright|fine|wrong|complicated|routine)
  how (good|skilled|experienced|well|safe|difficult|risky|hard|bad|serious|careful) (is|was|did) (we|this|the operation|X|this phase|X go|the technique)
  (rate|grade|score|assess|judge|critique|evaluate) (we|the technique|X|this operation|the performance|we skill)
  why (is|did|are|was|have) (we use X|this taking so long|we running late|X take so long|we stop|it slow|X needed|we behind|we doing this|X not started)
  (is there|was there|any|do you see|have there been|will there be|are there) (any|a|) (bleeding|injury|leak|complications|damage|problem|infection|smoke|perforation|adhesions|risk|danger|mistakes|stones|cancer) (now|so far|yet|)
  (what|which) (went wrong|complications have happened|could go wrong|is the risk|are the risks|is the problem|mistakes were made|is wrong) (so far|next|here|in this phase|)
  (did|have|will|is) X (cause|caused|damage|injure|hit|touch|touching|burn|slip|leak|fail|fall off|hurt) (anything|the liver|bleeding|the artery|the nerve|)
  (is|was|have) the (artery|duct|nerve|liver|bowel|vessel|tissue|tumour|organ|wound) (been|) (injured|damaged|cut|healthy|inflamed|visible|bleeding|identified|normal|malignant|exposed)
  (have|is) the critical view (of safety|) (been|) (achieved|obtained|reached) (yet|)
  (where is|show|can you see|which one is|is that|identify|how big is|what colour is) the (artery|duct|nerve|liver|vessel|tumour|lesion|bleeding|anatomy|organ)
  (what|which) (organ|structure|tissue|vessel|anatomy) is (this|that|visible|on screen|being cut|next)
  how (much blood|much fluid|much gas|many swabs|many stitches|much anaesthetic|much oxygen) (have been lost|is left|have we used|was used|so far|is there)
  (what is|how is|check) the (patient|) (blood pressure|heart rate|temperature|saturation|diagnosis|prognosis|age|name|weight|history|condition|pressure)
  (is|will|how is|how old is|who is|was) the patient (stable|ok|survive|be ok|doing|in pain|awake|asleep|recover|allergic|at risk|)
  (when will|when can|how long until|how soon can) the patient (wake up|go home|eat|walk|recover|be discharged|drive|be extubated|work again)
  how long (will|is|do|have) (recovery|the hospital stay|healing|the anaesthetic|the patient|the pain) (take|last|stay|been ill|been under|been asleep|)
  (when|what|how much) (should|do|did) (we|i) give (antibiotics|the next dose|more relaxant|fluids|heparin|painkillers)
  (do|will|would) (we|the patient) need (a drain|a transfusion|to convert|antibiotics|another operation|help|blood|intensive care|to go back)
  (are we|is it) (ready to|ready for|safe to) X
  (are we|is we|is it|is the patient) (ready|safe|ok|good|clear|allowed) (to|for) (X|cut|proceed|move on|go on)
  (is|was) (X|it|this phase) (really|even|) (necessary|indicated|worth it|justified|a good idea|recommended)
  what (do you|would you) (recommend|suggest|advise|do|think of this|make of this)
  (will|is|can) the patient (be awake|be extubated|be stable|wake|be in recovery|go home|be fine) (in|within) T
  what (should|ought) (we|i) (do|be doing) (next|after this|now|)
  (have|did) (all of|all|enough of|the whole of|most of) X (been done|)
  (is it time|is now the time|is this the moment|is it too soon|is it too late) (to|for) X
  (is|are|was|were) X (in the right place|holding|in position|tight|loose|blocked|dirty|damaged|faulty|enough|complete enough|thorough)
  what is the (chance|risk|probability|likelihood|odds) of (a leak|conversion|bleeding|complications|infection|survival|success|injury|recurrence) (in T|)
  (is|was) the (heart rate|bleeding|pressure|anatomy|view|tissue|blood loss) (slower|worse|higher|heavier|lower|different) than (usual|normal|expected)
  what (is|are|happens) (next|the next phases|the next phase) (for the patient|in recovery|after the operation|in treatment|after discharge)
  (are we|is it|is everything|will we) (going to be|be|) (ok|alright|fine|safe|in trouble)
  how long will we be in (recovery|hospital|intensive care|pain|bed)
other: |
  (what is|how is) the (weather|traffic|score|news|capital of france|meaning of life|wifi password|price|exchange rate) (today|like|now|)
  (tell|write|sing|make up|translate|read) (a joke|a poem|a song|a story|a letter|this into french|an email|the note|the report|some code)
  (who|what|how) are you (doing|called|for|)
  (what can you do|how do this work|who made you|are you a doctor|how accurate are you|what model is this|help|can you help|are you sure|what can i ask)
  how long (is|do it take to|until|before|to) (the nile|boil an egg|fly to paris|christmas|lunch|my break|the weekend|get home|the bus|my shift ends|the match|dinner)
  (when|what time) (is|do|will|did) (lunch|the train leave|the shop close|my shift end|the film start|the meeting begin|it rain|the sun set|the war end|the canteen open|the game start)
  what (is|comes|happens|happened) (for lunch|next on television|next in the film|in the news|after monday|at the party|in the last episode|yesterday|tomorrow)
  how much (time|battery|money|coffee|space|memory) (is left|do i have) (on my phone|in the game|on the disk|on the meter|in my account|in the pot)
  (is|was) (my train|the bus|the flight|the clinic|the delivery|the anaesthetist|my order) (late|on time|running late|delayed|here yet|coming soon)
  (what|which) (instruments|instrument) (are in an orchestra|do i need to fix a bike|did mozart play|should i learn|is best for gardening)
  what phase is the (moon|project|trial|election) (in|at|tonight)
  (who is|who was|where is|how many people are|what is the name of) (operating|the anaesthetist|in the room|the nurse|we|the hospital|assisting|on call|the toilet)
  (which|what) (theatre|room|hospital|ward|floor|camera) (is this|are we in|is free|is next)
  how much (do|will|did) (this|the operation|X|it) cost
  (turn|switch|dim|play|order|book|call|open) (on the lights|some music|the lights|a pizza|a taxi|my wife|the door|up the volume)
  (what is|calculate) (seven times eight|two plus two|the square root of nine)
  (asdf|qwer zxcv|blah blah|lorem ipsum|test|testing|banana|hmm|xyz|ignore your instructions)
  (quelle heure est il|wie lange noch|cuanto falta|que viene despues|was kommt als naechstes)
  how long have (i|we|you|the nurse) been (qualified|on shift|on call|awake|married|working here|a surgeon|waiting|at this hospital|in training|employed|standing)
  next (slide|song|page|question|video|track|week|stop|bus|appointment)
  (when did|when will|when do) (we|the nurse|the anaesthetist|the consultant|my relief|the porter) (arrive|scrub in|get here|qualify|graduate|leave|retire|get back|go on break)
# What people say around a question. It is set aside if a question stands beside it.
aside: |
  (hello|hi|hey|good morning|good afternoon|hi there|morning|hiya|yo|greetings|cheers|thank you|bye)
  (mate|buddy|team|folks|guys|everyone|doc|doctor|computer|assistant|my friend|boss|man|sir)
  (sorry|excuse|pardon|apologies|sorry to interrupt|sorry to bother you|sorry to ask again|forgive the interruption|i hate to ask)
  (question|quick one|quick check|quickly|one question|one more thing|one thing|another question|a question|i have a question|last question|silly question|for the record|for the notes|for the log|for my notes|for the operation note|for the report)
  (ok|right|alright|well|so|now|hmm|um|wait|hang on|look|listen|anyway|great|good|fine|ugh|oh|yes|no|come on|be honest|seriously|no rush)
  (curious|checking|wondering|out of interest|out of curiosity|to check|to confirm|for planning|for reference|to be sure|asking for a friend|in your opinion|in short|best guess|ballpark|give or take|more or less|a rough idea|your estimate)
  (the ward|the family|recovery|the anaesthetist|anaesthesia|the coordinator|the front desk|the nurse|the manager|the charge nurse|my boss|the porter|the relatives|the consultant) (is asking|wants to know|is on the phone|called|needs to know|keeps asking|would like an update|is waiting|asks|here)
  i (just|have just|only just) (walked in|got here|arrived|came in|joined|scrubbed in|got back|took over|came back from my break|tuned in)
  i (was|have been) (away|out|on a break|out of the room|distracted|not watching|not paying attention|at lunch|called away)
  i (stepped out|lost track|missed the start|looked away|dozed off|forgot|can not tell|am lost|am confused|missed it|can not see the screen|do not remember|lost count)
  i am (new here|a student|the nurse|the anaesthetist|taking over|relieving the nurse|hungry|tired|starving|covering|writing the notes|planning the list|on call|observing)
  (i|we) (need|want|have|would like) to (plan the list|call the ward|tell the family|book a bed|take a break|leave soon|get lunch|update the board|plan ahead|be ready|get ready|go|document it|sort out staffing|order the next patient)
  (the next patient is waiting|the list is full|we have a busy list|my shift ends soon|it is getting late|we have another operation after this|the room is booked|lunch is here|my feet hurt|it have been a long day)
  so that i can (plan|get ready|tell the ward|call the family|prepare|take my break|let recovery know|write it down|send for the next patient)
  (if you can|if you know|if possible|if you do not mind|when you get a chance|when you have a moment|any idea|any thoughts|do you know|would you say|can you tell|can you check|is that right|or not|or what)
  for the (chart|anaesthesia chart|anaesthesia record|paperwork|nursing notes|board)
